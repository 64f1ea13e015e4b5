"""Makes and models learned from traffic, and their evaluation, with the real networks."""

import random
from datetime import date, timedelta

import numpy as np
import pytest
from sqlalchemy import delete
from sqlmodel import select
from support.clients import new_key
from support.deployments import Deployment
from support.servers import gatepost, gatepost_server, wait_until

from gatepost.demo.site import VISITS
from gatepost.domain.examples import Example
from gatepost.enrolment.mmr.traffic import MAX_PER_VEHICLE, days_to_hold_back, thinned
from gatepost.platform.settings import load_settings
from gatepost.storage.database import Database
from gatepost.storage.enrolment_tables import RetrainRow, SampleRow
from gatepost.storage.examples import enrolled_classes
from gatepost.synthesis.scene import arrival
from gatepost.vision.picture import decode, encoded


def test_a_running_site_learns_makes_from_its_own_passages_and_keeps_a_better_head(tmp_path):
    cars, rng, data = [VISITS[at].car for at in (0, 1, 3)], random.Random(5), tmp_path / "site"
    rows = (f"{car.plate},{car.body.make},{car.body.model}\n" for car in cars)
    (tmp_path / "registry.csv").write_text("plate,make,model\n" + "".join(rows))
    gatepost("registry", "import", tmp_path / "registry.csv", data=data)
    database = Database(load_settings(data))

    def a_day_passes(mislabel=False):
        with database.transaction() as session:
            for sample in session.exec(select(SampleRow)):
                sample.time -= timedelta(days=1)
                sample.name = ["Norvik", "Hatch"] if mislabel else sample.name

    with gatepost_server("serve", data=data) as server:
        deployment = Deployment([server.url], [server.url], new_key("manager", "admin", data))

        def everyone_comes():
            frames = (encoded(arrival(car, rng).pixels, "JPEG") for car in cars)
            camera = deployment.camera()  # A new one, or these would be the passages of a moment ago.
            return [camera.post(frame).json() for frame in frames]

        assert [(each["outcome"], each["make_model"]) for each in everyone_comes()] == [("allow", None)] * 3
        assert "Nothing was learned" in gatepost("train", "mmr", data=data).stdout
        a_day_passes()
        everyone_comes()
        with database.transaction() as session:
            front = decode(session.exec(select(SampleRow.png).where(SampleRow.network == "mmr_classifier")).first())
            session.exec(delete(RetrainRow))
        assert (np.ptp(front, axis=2) == 0)[front[..., 0] == 128].sum() > 500  # Where the plate was.

        def learned():
            with database.transaction() as session:
                return enrolled_classes(session).samples

        wait_until(learned)
        assert set(learned().values()) == {1}
        assert [each["make_model"]["make"] for each in everyone_comes()] == [car.body.make for car in cars]
        a_day_passes(mislabel=True)
        everyone_comes()
        assert "keeps the head that it had" in gatepost("train", "mmr", data=data).stdout


def test_one_commuter_does_not_swamp_a_model_or_push_out_what_was_taught():
    taught = [Example(("Audi", "A4"), bytes([at])) for at in range(50)]
    commuter = [Example(("audi", "a4"), b"", date(2027, 1, day), 7) for day in range(1, 30)]
    assert thinned(commuter + taught) == taught + commuter[::-1][:MAX_PER_VEHICLE]


def test_a_day_that_has_only_just_begun_is_not_check_enough():
    days = [date(2027, 1, day) for day, passages in ((1, 90), (2, 90), (3, 1)) for _ in range(passages)]
    assert days_to_hold_back([Example((), b"", day) for day in days]) == {date(2027, 1, 2), date(2027, 1, 3)}


@pytest.mark.parametrize("options", [[], ["--whole", 112, 84], ["--recogniser", "alexnet", "--steps", 1]], ids=str)
def test_eval_mmr_scores_a_held_back_fifth(site_files, options, tmp_path):
    said = gatepost("eval", "mmr", site_files[1], *options, "--out", tmp_path, data=tmp_path).stdout
    assert "on 4 pictures of 4 models" in said and (tmp_path / "mmr-by-samples.png").exists()
    assert "Confused" in said if "alexnet" in options else said.startswith("Top-1: 1.000")
