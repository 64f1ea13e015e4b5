"""Teaching permits and stickers, the paper's recipe, and their evaluation."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.clients import Client, new_key
from support.networks import shipped
from support.permits import GREEN, designs_seen
from support.servers import gatepost, gatepost_server, wait_until

from gatepost.demo.site import DESIGN, VISITS, permit
from gatepost.domain.geometry import Box
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.synthesis.cars import BODIES
from gatepost.synthesis.scene import PAINTS, Car, arrival
from gatepost.synthesis.stickers import random_artwork, stick
from gatepost.training.baselines.darknet import DarknetYolo
from gatepost.training.baselines.parking_sticker import paper, three_steps_down
from gatepost.training.evaluation.curves import Curve, Prediction
from gatepost.training.evaluation.stickers import ensemble
from gatepost.training.export import export
from gatepost.training.loop import Run
from gatepost.training.sticker.train import open_samples
from gatepost.training.synthetic_plates.typefaces import drawn_faces
from gatepost.training.verifier.train import train_verifier
from gatepost.vision.detections import Detection
from gatepost.vision.picture import crop, encoded, no_larger_than, read_picture


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    dataset, rng = tmp_path_factory.mktemp("labelled"), random.Random(0)
    for number in range(18):
        stickers = [random_artwork(rng)] * (number < 15)
        scene = arrival(Car(rng.choice(BODIES), rng.choice(PAINTS), "AB12 CDE", stickers), rng)
        Image.fromarray(scene.pixels).save(dataset / f"{number}.jpg")
        rows = (
            f"0 {box.centre[0] / 960} {box.centre[1] / 720} {box.width / 960} {box.height / 720}"
            for box in scene.stickers
        )
        (dataset / f"{number}.txt").write_text("\n".join(rows))
    return dataset


def test_a_phone_photo_with_its_surroundings_teaches_the_permit_alone(tmp_path):
    scene = arrival(Car(BODIES[1], PAINTS[1], "AB12 CDE"), rng := random.Random(2))
    photo = crop(scene.pixels, scene.windshield.part(Box(-0.05, 0, 0.5, 1.2)), (2000, 1500))
    stick(photo, permit("123"), (1150, 650), 520, rng)
    Image.fromarray(photo).save(tmp_path / "photo.jpg")
    gatepost("permit", "add", "staff", tmp_path / "photo.jpg", data=tmp_path)
    others = permit("123", GREEN), random_artwork(rng), random_artwork(rng)
    assert designs_seen(tmp_path, tmp_path, permit("907"), permit("552"), *others) == ["staff"] * 2 + [None] * 3


def test_guards_teach_a_running_site_a_faded_permit_but_not_a_stranger(site):
    rng, faded = random.Random(4), permit("300", (242, 238, 210))
    with (
        gatepost_server("serve", data=site) as server,
        Client(server.url, new_key("gate", "camera", site)) as camera,
        Client(server.url, new_key("desk", "guard", site)) as guard,
    ):

        def comes(art, at):
            car = Car(BODIES[at % 4], PAINTS[at % 7], f"XY{at}{at} AB{at}", [art])
            return camera.post(camera.route, content=encoded(arrival(car, rng).pixels, "JPEG")).json()

        stranger = random_artwork(random.Random(8))
        held = [comes(art, at) for at, art in enumerate([faded] * 5 + [stranger])]
        assert sum(bool(each["permit"]) for each in held) <= 1
        for decision in held:
            guard.put(f"/v1/decisions/{decision['id']}/stickers/0", json={"design": DESIGN}).raise_for_status()
        assert guard.put(f"/v1/decisions/{held[0]['id']}/stickers/0", json={"design": "none such"}).status_code == 404
        wait_until(lambda: comes(stranger, 6)["models"]["site_heads"] != held[0]["models"]["site_heads"])
        rng.seed(5)  # How many arrivals the wait took must not choose the next ones.
        assert sum(bool(comes(faded, at)["permit"]) for at in range(5)) >= 4
        assert [comes(art, 7)["permit"] for art in (stranger, permit("300", GREEN))] == [None, None]


@pytest.mark.slow
def test_a_better_detector_goes_live_and_can_be_rolled_back(labelled, tmp_path, frames):
    # The site starts with a detector that has forgotten how to find a sticker.
    site, network, exported = tmp_path / "site", shipped(Model.STICKER_DETECTOR), tmp_path / "exported"
    network.region.bias.data[4::5] -= 6
    network.region.weight.data[4::5] *= 0.3
    export(network, Model.STICKER_DETECTOR, site / "models/sticker_detector/2/model.onnx")
    with gatepost_server("serve", data=site) as server, Client(server.url, new_key("gate", "camera", site)) as camera:

        def serves(version):
            wait_until(lambda: camera.send_frame(frames["A resident"])["models"]["sticker_detector"] == version)
            gatepost("models", "export", exported, data=site)
            return max(path.name for path in (exported / "sticker_detector").glob("[0-9]")) == version

        assert "The site now uses" in gatepost("train", "sticker", labelled, "--steps", 20, data=site).stdout
        assert serves("3")
        for _ in range(2):
            gatepost("models", "rollback", "sticker_detector", data=site)
        assert serves("1")
    assert "no version of its own" in gatepost("models", "rollback", "sticker_detector", data=site, check=False).stderr


def test_the_papers_recipe_is_darknet_19_with_its_weights_and_schedule():
    network = DarknetYolo(recipe := paper(416))
    assert sum(isinstance(each, torch.nn.Conv2d) for each in network.backbone.modules()) == 18
    assert network.predict(torch.zeros(1, 416, 416, 3, dtype=torch.uint8)).shape == (1, 13 * 13 * 5, 5)
    assert (recipe.object_weight, recipe.no_object_weight, recipe.box_weight) == (35, 0.5, 5)
    assert [three_steps_down(epoch, 100) for epoch in (1, 40, 41, 80, 81)] == [1, 1, 0.1, 0.1, 0.01]


def test_other_recipes_train_and_are_scored_as_an_ensemble(labelled, tmp_path):
    files = {"paper": tmp_path / "paper.onnx", "whole-frame": tmp_path / "whole.onnx"}
    for recipe, file in files.items():
        gatepost(
            "train", "sticker", labelled, "--recipe", recipe, "--size", 128, "--steps", 1, "--out", file, data=tmp_path
        )
    said = gatepost(
        "eval", "sticker", labelled, *(f"--detector={file}" for file in files.values()), data=tmp_path
    ).stdout
    assert "15 frames with a clear sticker, 3 with none" in said and not (tmp_path / "models").exists()


def test_eval_sticker_prints_each_stage_and_draws(labelled, tmp_path):
    lines = gatepost("eval", "sticker", labelled, "--sizes", "--out", tmp_path, data=tmp_path).stdout.splitlines()
    assert [float(line.split()[-2]) >= 0.95 for line in lines[2:6]] == [True] * 4
    assert {path.name for path in tmp_path.glob("*.png")} == {"sticker-curves.png", "sticker-mistakes.png"}


def test_a_sticker_is_found_anywhere_on_real_glass_and_not_where_it_was(shared, tmp_path):
    real = shared / "data/acceptance/stickers/real"
    coco = json.loads((real / "annotations.json").read_text())
    coco["images"] = coco["images"][:40]
    (tmp_path / "annotations.json").write_text(json.dumps(coco))
    for image in coco["images"]:
        shutil.copy(real / image["file_name"], tmp_path)
    lines = gatepost("eval", "sticker", tmp_path, "--places", data=tmp_path / "site").stdout.splitlines()
    bare, *places = (float(line.split()[-2]) for line in lines[-10:])
    assert bare == 0 and min(places) > 0.6


def test_an_ensemble_halves_what_only_one_of_two_sees():
    both, one = Box(0, 0, 10, 10), Box(50, 0, 60, 10)
    first, second = ([Detection(box, 0.8, np.zeros(1)) for box in boxes] for boxes in ([both, one], [both]))
    assert ensemble([first, second]) == [(0.8, both), (0.4, one)]


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), max_size=30), st.integers(0, 5))
def test_average_precision_is_at_most_the_recall_and_reaches_it_without_false_alarms(predictions, missed):
    right = sum(hit for _, hit in predictions)
    recall = right / max(right + missed, 1)
    assert Curve((Prediction(*each) for each in predictions), right + missed).average_precision <= recall + 1e-9
    clean = Curve((Prediction(*each) for each in predictions if each[1]), right + missed)
    assert clean.average_precision == pytest.approx(recall)


def test_the_verifier_trains_on_the_detectors_candidates(shared, tmp_path):
    samples = open_samples(shared / "data/open", tmp_path)
    _, others = train_verifier(SHIPPED / "sticker_detector/1/model.onnx", samples, drawn_faces(), Run(4, tmp_path))
    assert np.linalg.norm(others, axis=1) == pytest.approx(1, abs=1e-3) and len(others) > 5


def test_a_camera_whose_windshields_are_too_small_gets_a_notice(embedded, admin, frames):
    for name, side in (("near", 960), ("far", 420)):
        with Client(embedded.url, new_key(name, "camera", embedded.data), name) as camera:
            for visit in VISITS[:4]:
                camera.post(
                    camera.route, content=encoded(no_larger_than(read_picture(frames[visit.story]), side), "JPEG")
                )
    notices = {each["camera"]: each["notice"] for each in admin.get("/v1/camera-health").json()}
    assert (
        notices["near"] is None and "too small" in notices["far"] and notices["far"] in admin.get("/cameras/far").text
    )
