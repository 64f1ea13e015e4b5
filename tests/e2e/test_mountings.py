"""Cameras as they are really mounted, and plates that are partly hidden, through the real networks."""

import io
import json
import random

import pytest
from PIL import Image, ImageDraw, ImageFont
from support.clients import Client, new_key
from support.pictures import saved
from support.servers import gatepost

from gatepost.domain.geometry import Box
from gatepost.synthesis.scene import empty_lane

PLATE = "KX21MRT"


@pytest.fixture
def check(site, tmp_path):
    def judged(*images):
        files = [tmp_path / f"{number}.jpg" for number in range(len(images))]
        for image, file in zip(images, files, strict=True):
            image.save(file, quality=90)
        return [json.loads(line) for line in gatepost("check", "--json", *files, data=site).stdout.splitlines()]

    return judged


@pytest.fixture
def resident(frames, check):
    image = Image.open(frames["A resident"])
    return image, Box(*check(image)[0]["plate"]["box"])


def test_a_tilted_far_or_zoomed_in_plate_is_found_and_read(check, resident):
    image, plate = resident
    wide = Image.new("RGB", (3840, 2160), (110, 110, 110))
    wide.paste(image.resize([round(side * 80 / plate.width) for side in image.size]), (2300, 1100))
    dark = Image.new("L", image.size, 8)
    dark.paste(image.crop(plate.rounded()), plate.rounded())
    close = image.crop(plate.grown(0.15, 0.8).rounded()).resize((1280, 720))
    tilted = [image.rotate(degrees, Image.BICUBIC, fillcolor=(110, 110, 110)) for degrees in (-22, 22)]
    far, alone, *others = check(wide, dark, close, *tilted)
    assert [each["registration"] for each in (far, alone, *others)] == [PLATE] * 5
    assert Box(*far["vehicle"]["box"]).contains_centre(Box(*far["plate"]["box"])) and alone["vehicle"] is None


def test_a_plate_cut_by_the_edge_a_post_or_the_arm_is_neither_allowed_nor_denied(check, resident, site, tmp_path):
    (tmp_path / "shorter.csv").write_text("\n".join(["plate", PLATE[:-1], PLATE[:-2], PLATE[1:], PLATE[2:]]))
    gatepost("registry", "import", tmp_path / "shorter.csv", data=site)
    image, plate = resident

    def behind(shares, colour):
        hidden = image.copy()
        ImageDraw.Draw(hidden).rectangle(plate.part(shares), colour)
        return hidden

    ends = [image.crop((0, 0, plate.x1 - lost * plate.width, image.height)) for lost in (0.17, 0.3)]
    start = image.crop((plate.x0 + 0.25 * plate.width, 0, *image.size))
    posts = [behind(Box(0.83, -20, 1.2, 20), colour) for colour in ("#303030", "#e0c020", "#f0f0f0")]
    verdicts = check(*ends, start, *posts, behind(Box(-3, -0.3, 0.24, 1.3), "#d02020"))
    assert [(each["outcome"], each["registration"]) for each in verdicts] == [("review", None)] * 7


def test_the_reported_cut_plate_is_held(site, shared, tmp_path):
    (tmp_path / "shorter.csv").write_text("plate\nMX37FV\n")
    gatepost("registry", "import", tmp_path / "shorter.csv", data=site)
    verdict = json.loads(gatepost("check", "--json", shared / "faults/scenes/plate_cut_by_edge.jpg", data=site).stdout)
    assert (verdict["outcome"], verdict["reasons"]) == ("review", ["plate_cut_off"])


def test_a_cameras_clock_and_name_are_no_plate(check):
    lanes = [Image.fromarray(empty_lane(random.Random(seed))) for seed in range(4)]
    for lane, name in zip(lanes, ["CAM 01", "GATE 2", "NORTH 1", "LANE 12"], strict=True):
        pen, font = ImageDraw.Draw(lane), ImageFont.load_default(30)
        for place, text in (((20, 15), "2027-03-10 12:00:07"), ((lane.width - 190, lane.height - 55), name)):
            pen.rectangle(Box(*pen.textbbox(place, text, font)).grown(0.04, 0.2), "black")
            pen.text(place, text, "white", font)
    assert [each["outcome"] for each in check(*lanes)] == ["none"] * 4


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_camera_that_is_mounted_sideways_is_judged_and_shown_upright(embedded, guard, frames, rotation):
    name, upright = f"turned-{rotation}", Image.open(frames["A resident"])
    with Client(embedded.url, new_key(name, "camera", embedded.data), name) as camera:
        gatepost("site", "set", "camera", name, f"rotation={rotation}", data=embedded.data)
        decision = camera.post(camera.route, content=saved(upright.rotate(rotation, expand=True), "JPEG", quality=90))
    assert (decision.json()["outcome"], decision.json()["width"]) == ("allow", upright.width)
    stored = guard.get(f"/v1/decisions/{decision.json()['id']}/picture")
    assert Image.open(io.BytesIO(stored.content)).size == upright.size
