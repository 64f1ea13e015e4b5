"""Teaching permits from photos, and the change from one edition to the next, as a manager does them."""

import asyncio
import base64
import random
import threading
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest
from PIL import Image
from support.clients import Client, new_key
from support.permits import BLUE, GREEN, PALE_BLUE, WHITE, designs_seen, frame_with, phone_photo, tag
from support.servers import gatepost, gatepost_server

from gatepost.application.permits import NETWORKS
from gatepost.bootstrap.wiring import open_runtime
from gatepost.demo.site import DESIGN, permit
from gatepost.domain.cut_outs import Correction
from gatepost.domain.geometry import Box
from gatepost.enrolment.permit.colours import lab
from gatepost.enrolment.permit.photo import cut_out
from gatepost.platform.errors import UserError
from gatepost.platform.settings import load_settings
from gatepost.synthesis.stickers import random_artwork
from gatepost.vision.picture import decode, encoded, read_picture


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    """Cuts the permit out of RGB pixels, with any correction."""
    opened = open_runtime(load_settings(tmp_path_factory.mktemp("empty")), NETWORKS)
    with asyncio.Runner() as runner:
        runtime = runner.run(opened.__aenter__())
        yield lambda rgb, **more: runner.run(
            cut_out(runtime, cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), Correction(**more))
        )
        runner.run(opened.__aexit__(None, None, None))


def chroma(cut_out):
    return np.hypot(*lab(np.median(cut_out.rgba[cut_out.rgba[..., 3] > 127][:, :3], 0))[1:])


def test_a_real_permit_is_cut_out_among_reflections_and_other_stickers(cut, shared):
    photo, truth = read_picture(shared / "faults/scenes/permit_photo.jpg"), Box(202, 289, 1302, 1002)
    assert cut(photo).box.iou(truth) > 0.9
    assert cut(photo, box=(150, 240, 1400, 1050)).box.iou(truth) > 0.9


def test_a_real_road_is_refused_even_where_a_box_says_that_a_permit_is(cut, shared):
    for path in sorted((shared / "data/open/empty_roads").rglob("*.jpg"))[::30]:
        height, width, _ = (road := read_picture(path)).shape
        with pytest.raises(UserError, match="No permit stands out"):
            cut(road)
        with pytest.raises(UserError, match=r"not look like a sticker|no sharp print"):
            cut(road, box=(width // 3, height // 2, width // 2, height * 3 // 4))


def test_a_box_or_an_outline_picks_the_sticker_beside_the_one_that_was_found(cut):
    photo, main, neighbour = phone_photo(permit("123"))
    assert cut(photo).box.iou(main) > 0.85
    assert cut(photo, box=neighbour.grown(0.08, 0.08).rounded()).box.iou(neighbour) > 0.85
    x0, y0, x1, y1 = neighbour.rounded()
    assert cut(photo, outline=((x0, y0), (x1, y0), (x1, y1), (x0, y1))).box == neighbour


def test_a_permit_that_is_held_askew_is_levelled(cut):
    mask = cut(phone_photo(tag(WHITE), roll=12)[0]).rgba[..., 3]
    assert np.mean(mask > 127) > 0.9


def test_a_photo_that_is_all_permit_is_not_cut_down_to_a_field_on_it(cut):
    art = Image.fromarray(tag(GREEN)[..., :3]).resize((640, 400))
    art.paste((250, 250, 250), (230, 150, 410, 250))
    grain = np.random.default_rng(0).normal(0, 3, (400, 640, 3))
    assert cut(np.uint8(np.clip(np.asarray(art) + grain, 0, 255))).box == Box(0, 0, 640, 400)


def test_tint_is_taken_out_of_white_but_not_out_of_a_pale_colour_and_a_manager_may_say_which(cut):
    white, box, _ = phone_photo(tag(WHITE), tint=(0.72, 0.92, 1))
    pale = phone_photo(tag(PALE_BLUE))[0]
    paper = round(box.x0 + 0.06 * box.width), round(box.centre[1])
    assert chroma(doubtful := cut(white)) < 4 and "white or a pale colour" in doubtful.warnings[0]
    assert chroma(cut(white, keep_colours=True)) > 10
    assert chroma(cut(pale)) > 20 and chroma(cut(pale, white=paper)) < 8


def test_a_white_tag_from_a_tinted_photo_passes_white_and_faded_but_not_pale_blue(tmp_path):
    Image.fromarray(phone_photo(tag(WHITE), tint=(0.82, 0.95, 1))[0]).save(photo := tmp_path / "photo.jpg")
    gatepost("permit", "add", "visitor", photo, data=tmp_path)
    faded = np.uint8(tag(WHITE, "881") * (0.65, 0.65, 0.65, 1) + (88, 88, 88, 0))
    wrong = [tag(PALE_BLUE, str(serial)) for serial in range(500, 506)] + [random_artwork(random.Random(2))]
    assert designs_seen(tmp_path, tmp_path, tag(WHITE, "907"), faded, *wrong) == ["visitor"] * 2 + [None] * 7


def test_nothing_goes_live_from_a_preview_a_road_or_a_design_that_fails_its_trial(frames, tmp_path):
    Image.fromarray(permit("123")).save(tmp_path / "art.png")
    gatepost("permit", "add", "staff", tmp_path / "art.png", "--preview", tmp_path / "shown.png", data=tmp_path)
    assert Image.open(tmp_path / "shown.png").size == (1280, 480)
    # Gatepost cannot find a sticker that is nearly all clear film.
    Image.fromarray(np.uint8(permit("123") * (1, 1, 1, 0) + np.eye(96)[..., None] * (0, 0, 0, 255))).save(
        tmp_path / "film.png"
    )
    for picture, reason in {frames["Nobody"]: "No permit stands out", tmp_path / "film.png": "in its trial"}.items():
        refused = gatepost("permit", "add", "staff", picture, data=tmp_path, check=False)
        assert refused.returncode == 1 and reason in refused.stderr
    assert "staff" not in gatepost("permit", "list", data=tmp_path).stdout


def test_a_design_too_like_another_is_refused_and_one_in_another_colour_is_not(site, tmp_path):
    for name, art in {"twin": permit("777", (250, 196, 34)), "blue": permit("123", BLUE)}.items():
        Image.fromarray(art).save(tmp_path / f"{name}.png")
    said = gatepost("permit", "add", "twin", tmp_path / "twin.png", data=site, check=False).stderr
    assert f"'twin' and '{DESIGN}' are too alike" in said
    assert "alike" not in gatepost("permit", "add", "blue", tmp_path / "blue.png", data=site).stderr
    arts = permit("500"), permit("500", BLUE), permit("500", GREEN)
    assert designs_seen(site, tmp_path, *arts) == [DESIGN, "blue", None]


def test_the_yearly_change_touches_no_registration_and_holds_no_valid_car(site, tmp_path):
    env, today, path = {"GATEPOST_TIME_ZONE": "UTC"}, datetime.now(UTC).date(), f"/v1/permits/{DESIGN}"
    old, new = ("OL12DAB", permit("041")), ("NE34WCD", permit("733", BLUE))
    Image.fromarray(permit("123", BLUE)).save(tmp_path / "next.png")

    def run(*arguments, **more):
        return gatepost("permit", *arguments, data=site, env=env, **more)

    with (
        gatepost_server("serve", data=site, env=env) as server,
        Client(server.url, new_key("gate", "camera", site)) as camera,
        Client(server.url, new_key("manager", "admin", site)) as admin,
    ):

        def reasons(*cars):
            return [camera.post(camera.route, content=frame_with(*car)).json()["reasons"] for car in cars]

        def outdated():
            rows = admin.get(f"{path}/outdated").json()
            return {each["plate"]: each["edition"] for each in rows if each["plate"] in {old[0], new[0]}}

        for plate, _ in (old, new):
            admin.post("/v1/registrations", json={"plate": plate, "permit": DESIGN}).raise_for_status()
        registry, not_valid = admin.get("/v1/registrations").json(), ["permit_edition_not_valid"]

        soon = today + timedelta(days=2)
        said = run("add", DESIGN, tmp_path / "next.png", "--edition", "Next year", "--first-day", soon).stderr
        assert "has no last day" in said
        assert reasons(old, new) == [[], not_valid]
        run("days", DESIGN, "next year", "--first-day", today)
        assert reasons(old, new) == [[], []]
        assert outdated() == {old[0]: "-"} and old[0] in run("outdated", DESIGN, "--csv").stdout

        ended = {"first_day": None, "last_day": str(today - timedelta(days=1))}
        assert admin.put(f"{path}/editions/-", json=ended).json() == {"warnings": []}
        assert reasons(old, new, (old[0], old[1], new[1])) == [not_valid, [], []]
        assert outdated() == {}

        stray = encoded(permit("123", GREEN), "PNG")
        assert "several editions" in admin.post("/v1/permits", params={"name": DESIGN}, content=stray).text
        (first,) = admin.get("/v1/permits").json()[0]["editions"][-1]["pictures"]
        assert admin.delete(f"{path}/pictures/{first}").status_code == 409
        taught = admin.post("/v1/permits", params={"name": DESIGN, "edition": "nextyear"}, content=stray).json()
        assert "unlike the earlier pictures" in taught["warnings"][0]
        edition = admin.get("/v1/permits").json()[0]["editions"][-1]
        assert edition["first_day"] == str(today)
        (second,) = set(edition["pictures"]) - {first}

        def remove():
            admin.delete(f"{path}/pictures/{second}")
            run("remove", DESIGN, "--edition", "-")

        (removing := threading.Thread(target=remove)).start()
        meanwhile = []
        while removing.is_alive():  # Two cars take turns, so that each frame is a passage of its own.
            meanwhile += reasons(new, (old[0], new[1]))
            removing.join(0.5)
        assert meanwhile and not any(meanwhile)
        assert [each["pictures"] for each in admin.get("/v1/permits").json()[0]["editions"]] == [[first]]
        assert reasons(new, old, (new[0], permit("500", GREEN))) == [[], ["permit_missing"], ["permit_missing"]]
        assert admin.delete(f"{path}/editions/nextyear").status_code == 409
        assert admin.get("/v1/registrations").json() == registry


def test_the_api_shows_a_cut_out_and_refuses_a_correction_that_makes_no_sense(admin):
    photo, box, _ = phone_photo(permit("123"))
    shown = admin.post("/v1/permit-cut-outs", content=(jpeg := encoded(photo, "JPEG"))).json()
    assert Box(*np.min(shown["outline"], 0), *np.max(shown["outline"], 0)).iou(box) > 0.85
    assert decode(base64.b64decode(shown["png"]), "RGBA")[-1, 0, 3] == 0
    for query, reason in {
        "box=1,2,3": "whole pixels",
        "box=5000,5000,6000,6000": "not in the picture",
        "box=300,300,200,200": "not in the picture",
        "outline=1,1 50,50": "corners",
        "outline=10,10 200,200 400,400": "pixels on each side",
        "white=9999,1": "not in the picture",
        "white=1,1&keep_colours=true": "not both",
        "first_day=2027-02-01&last_day=2027-01-01": "before the first",
    }.items():
        refused = admin.post(f"/v1/permits?name=other&{query}", content=jpeg)
        assert refused.status_code == 422 and reason in refused.json()["detail"], query
