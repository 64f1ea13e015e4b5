import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from support.servers import GATEPOST, gatepost

from gatepost.demo.site import DESIGN, VISITS, permit
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.synthesis.scene import Car, arrival


def verdicts(*pictures, **options):
    return [json.loads(line) for line in gatepost("check", "--json", *pictures, **options).stdout.splitlines()]


def sql(site, statement):
    with closing(sqlite3.connect(site / "gatepost.db")) as database, database:
        return database.execute(statement).fetchall()


def resident_with(sticker, path, seed=0):
    car = VISITS[0].car
    Image.fromarray(arrival(Car(car.body, car.paint, car.plate, [sticker]), random.Random(seed)).pixels).save(path)
    return path


def test_check_fills_in_every_field_whatever_the_outcome_and_records_nothing(taught_site, frames):
    (verdict,) = verdicts(frames["An expired pass"], data=taught_site)
    assert (verdict["outcome"], verdict["vehicle"]["type"], verdict["permit"]["design"]) == ("deny", "car", DESIGN)
    assert (verdict["make_model"]["make"], verdict["make_model"]["model"]) == ("Tessara", "Ranger")
    assert verdict["permit"]["box"] in [sticker["box"] for sticker in verdict["stickers"]]
    assert sql(taught_site, "SELECT count(*) FROM decision") == [(0,)]


def test_check_keeps_lines_in_order_past_a_bad_picture(taught_site, frames, tmp_path):
    done = gatepost("check", "--json", tmp_path / "gone.jpg", frames["A resident"], data=taught_site, check=False)
    first, second = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1 and "gone.jpg" in first["error"] and second["outcome"] == "allow"


def test_check_prints_a_table_and_saves_drawings_without_overwriting(taught_site, frames, tmp_path):
    picture = shutil.copy(frames["A missing permit"], tmp_path / "[red]car.jpg")
    table = gatepost("check", picture, "--save", tmp_path, data=taught_site).stdout
    assert "[red]car.jpg" in table and "None of the site's permits" in table
    assert picture.read_bytes() == frames["A missing permit"].read_bytes()
    change = np.asarray(Image.open(tmp_path / "[red]car-2.jpg"), int) - np.asarray(Image.open(picture))
    assert (abs(change) > 60).sum() > 3000


def test_last_years_colour_is_no_permit(taught_site, tmp_path):
    (verdict,) = verdicts(resident_with(permit("041", (70, 190, 90)), tmp_path / "old.png"), data=taught_site)
    assert (verdict["reasons"], verdict["permit"], len(verdict["stickers"])) == (["permit_missing"], None, 1)


def test_a_permit_is_learned_from_a_photo_with_glass_around_it(site, frames, tmp_path):
    gatepost("permit", "remove", DESIGN, data=site)
    assert verdicts(frames["A resident"], data=site)[0]["reasons"] == ["permit_untaught"]
    photo = Image.linear_gradient("L").resize((400, 320)).point(lambda level: 50 + level // 3).convert("RGB")
    art = Image.fromarray(permit("555")).resize((190, 190)).rotate(4, expand=True)
    photo.paste(art, (100, 60), art)
    photo.save(tmp_path / "photo.jpg")
    gatepost("permit", "add", DESIGN, tmp_path / "photo.jpg", data=site)
    outcomes = [each["outcome"] for each in verdicts(frames["A resident"], frames["A missing permit"], data=site)]
    assert outcomes == ["allow", "review"]


def test_heads_are_fitted_again_when_their_network_changes(site, frames):
    before = sql(site, "SELECT network, backbone FROM head ORDER BY 1")
    sql(site, "UPDATE head SET backbone = 'an older one', data = x''")
    assert verdicts(frames["A resident"], data=site)[0]["checks"]["make_model"] == "passed"
    assert sql(site, "SELECT network, backbone FROM head ORDER BY 1") == before


def test_an_exported_folder_serves_an_offline_site(site, frames, tmp_path):
    gatepost("models", "export", tmp_path / "models", data=site)
    offline = {"GATEPOST_MODEL_DIR": f"{tmp_path}/models", "GATEPOST_CACHE_DIR": f"{tmp_path}/none"}
    offline |= {"HF_HUB_OFFLINE": "1", "HF_HOME": f"{tmp_path}/none"}
    assert verdicts(frames["A resident"], data=site, env=offline)[0]["outcome"] == "allow"
    del offline["GATEPOST_MODEL_DIR"]
    assert "GATEPOST_MODEL_DIR" in gatepost("check", frames["A resident"], data=site, env=offline, check=False).stderr


@pytest.mark.parametrize("model", Model)
def test_a_broken_model_means_review(site, frames, model):
    (site / "models" / model / "2").mkdir(parents=True)
    for name in ("model.onnx", "float.onnx"):
        (site / "models" / model / "2" / name).write_bytes(b"broken")
    (verdict,) = verdicts(frames["A resident"], data=site)
    assert (verdict["outcome"], verdict["reasons"]) == ("review", ["model_unavailable"])


def test_an_import_with_one_bad_row_changes_nothing(site, tmp_path):
    (tmp_path / "new.csv").write_text("plate,status\nNEW1,active\nNEW2,sometimes\n")
    before = gatepost("registry", "list", data=site).stdout
    done = gatepost("registry", "import", tmp_path / "new.csv", "--replace", data=site, check=False)
    assert done.returncode == 1 and "Row 3" in done.stderr
    assert "KX21 MRT" in before and gatepost("registry", "list", data=site).stdout == before


def test_commands_that_start_together_share_a_new_site(settings):
    command = [GATEPOST, "keys", "create", "gatehouse", "--role", "guard", "--data", settings.data]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    keys = [process.communicate()[0] for process in started]
    assert len(set(keys)) == 3 and all(len(key.split()) == 1 for key in keys)


MISTAKES = {
    "GATEPOST_DECISION_URL": (["gateway"], {}),
    "GATEPOST_SERVICE_TOKEN": (["decision"], {}),
    "GATEPOST_TRITON_URL: must be host:port": (["serve"], {"GATEPOST_TRITON_URL": "http://127.0.0.1:1"}),
    "GATEPOST_TIME_ZONE": (["serve"], {"GATEPOST_TIME_ZONE": "Mars/Olympus"}),
    "GATEPOST_DATABASE_URL": (["keys", "list"], {"GATEPOST_DATABASE_URL": "nonsense"}),
    "cannot have / in it": (["keys", "create", "north/gate", "--role", "camera"], {}),
    "holds no pictures": (["train", "mmr", SHIPPED], {}),
    "not a JPEG": (["permit", "add", "staff", __file__], {}),
}


@pytest.mark.parametrize(("message", "mistake"), MISTAKES.items(), ids=MISTAKES)
def test_a_mistake_gets_a_message_that_names_it(tmp_path, message, mistake):
    done = gatepost(*mistake[0], data=tmp_path, env=mistake[1], check=False)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr
