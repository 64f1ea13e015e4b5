"""The console in a real browser, with the networks judging drawn frames."""

import random
import re
import shutil
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browsers import Browsers, chromium, fits_a_phone, pictures_load, press, shows
from support.clients import Client, new_key
from support.permits import GREEN, phone_photo
from support.servers import gatepost, gatepost_server

from gatepost.demo.site import BLUE, HATCH, RANGER, RED, SILVER, permit
from gatepost.domain.cut_outs import points_in
from gatepost.domain.geometry import Box
from gatepost.synthesis.scene import Car, arrival, empty_lane
from gatepost.synthesis.visits import in_infrared
from gatepost.vision.picture import encoded


@pytest.fixture(scope="module")
def console(taught_site, tmp_path_factory):
    data = shutil.copytree(taught_site, tmp_path_factory.mktemp("console") / "site")
    roles = {"manager": "admin", "north-desk": "guard", "south-desk": "guard"}
    passwords = {
        name: gatepost("users", "set", name, "--role", role, data=data).stdout.strip() for name, role in roles.items()
    }
    with (
        chromium() as browser,
        gatepost_server("serve", data=data) as server,
        Client(server.url, new_key("gate", "camera", data)) as camera,
        Client(server.url, new_key("script", "admin", data)) as api,
    ):
        yield SimpleNamespace(browser=browser, url=server.url, passwords=passwords, camera=camera, api=api)


@pytest.fixture
def sign_in(console):
    with closing(Browsers(console.browser, console.url)) as browsers:
        yield lambda name, path="/": browsers.signed_in(name, console.passwords[name], path)


def test_the_live_page_shows_each_vehicle_without_a_reload(console, sign_in, frames):
    page = sign_in("north-desk")
    gate = page.get_by_role("region", name="gate")
    for story, words in {
        "A resident": "Allowed KX21 MRT Passed",
        "A stranger": "Denied WJ73NXE The plate is not registered",
    }.items():
        console.camera.send_frame(frames[story])
        expect(gate).to_contain_text(re.compile(words.replace(" ", r"\s+")))
        expect(gate.get_by_alt_text("enlarged")).to_have_count(2)
        pictures_load(page)


def test_a_review_sounds_is_answered_with_one_key_and_the_second_guard_is_told(console, sign_in, frames, device):
    console.api.patch("/v1/gates/gate", json={"barrier": {"kind": "http", "url": device.url}}).raise_for_status()
    first, second = sign_in("north-desk", "/review"), sign_in("south-desk", "/review")
    first.evaluate(
        "void Object.assign(OscillatorNode.prototype, {start: () => (document.title = 'sounded'), stop: () => {}})"
    )
    held = console.camera.send_frame(frames["A cloned plate"])
    expect(first.get_by_role("row", name="Vehicle").first).to_contain_text(
        re.compile("Tessara Ranger.*Ambry Mini.*Failed")
    )
    shows(second, "Tessara Ranger")
    expect(first.get_by_role("button", name="Allow")).to_be_enabled()
    first.keyboard.press("n")
    expect(first).to_have_title("sounded")
    first.keyboard.type("A new car, as agreed")
    for key in ("Enter", "Escape", "a"):
        first.keyboard.press(key)
    for page in (first, second):
        shows(page, "The barrier opened.")
    assert console.api.get(f"/v1/decisions/{held['id']}").json()["answer"]["note"] == "A new car, as agreed"

    first.goto("/")
    press(first, "Open once")
    shows(first, "took the pulse")
    assert len(device.requests) == 2
    console.api.patch("/v1/gates/gate", json={"barrier": None})


def test_a_guard_corrects_a_plate_finds_it_and_issues_a_pass(console, sign_in, frames):
    page = sign_in("north-desk", f"/decisions/{console.camera.send_frame(frames['An expired pass'])['id']}")
    page.get_by_label("Correct the plate").fill("lp68 weh")
    press(page, "Correct")
    shows(page, "Flat 2")
    page.get_by_role("link", name="Search").click()
    page.get_by_label("Plate, or part").fill("68w")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        press(page, "Export these to CSV")
    assert download.value.path().read_text().count("\n") == 2

    page.get_by_role("link", name="Visitor passes").click()
    expect(page.get_by_label("Plate")).to_be_focused()
    page.wait_for_load_state()
    page.keyboard.type("vv11 sit\n")
    expect(page.get_by_role("row", name="VV11 SIT")).to_be_visible()


def test_plates_show_as_typed_and_a_guard_picks_one_of_two_that_read_the_same(console, sign_in, frames, tmp_path):
    rows = "plate,holder\nW-J 73 NXE,Unit 8\nWJ 73 N-XE,Unit 9\n京A12345,Unit 10\nЖД-Ы,Unit 11\n"
    (tmp_path / "list.csv").write_text(rows, encoding="utf-8")
    page = sign_in("manager", "/import")
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "list.csv")
    press(page, "Preview")
    shows(page, "No camera can match these plates")
    press(page, "Import")
    page.wait_for_url("/import/*")
    page.goto("/registrations")
    expect(page.get_by_role("row", name="京A12345")).to_contain_text("Needs a permit or make")
    page.get_by_role("row", name="京A12345").get_by_role("link", name="Edit").click()
    press(page, "Delete the registration")
    page.wait_for_url("/registrations")

    console.camera.send_frame(frames["Nobody"])
    held = console.camera.send_frame(frames["A stranger"])
    assert (held["outcome"], held["reasons"]) == ("review", ["plate_ambiguous"])
    page.goto(f"/review?show={held['id']}")
    page.get_by_role("row", name="Unit 9").get_by_role("button", name="It is this one").click()
    expect(page.get_by_role("row", name="Holder")).to_contain_text("Unit 9")
    assert console.api.get(f"/v1/decisions/{held['id']}").json()["corrected_plate"] == "WJ73N-XE"
    assert console.api.get("/v1/registrations/WJ73NXE").status_code == 409
    for plate in ("W-J73NXE", "WJ73N-XE", "ЖДЫ"):
        console.api.delete(f"/v1/plates/{plate}").raise_for_status()


def drag_around(page, box, picture_width):
    (canvas := page.locator(".marked svg")).scroll_into_view_if_needed()
    shown = canvas.bounding_box()
    x0, y0, x1, y1 = box.scaled(shown["width"] / picture_width)
    page.mouse.move(shown["x"] + x0, shown["y"] + y0)
    page.mouse.down()
    page.mouse.move(shown["x"] + x1, shown["y"] + y1)
    page.mouse.up()


def test_a_manager_corrects_a_cut_out_teaches_an_edition_and_retires_the_design(console, sign_in, frames, tmp_path):
    photo, box, neighbour = phone_photo(permit("123", GREEN))
    Image.fromarray(photo).save(tmp_path / "next.jpg")
    page = sign_in("manager", "/permits")
    page.get_by_label("Artwork").set_input_files(frames["Nobody"])
    shows(page, "No permit stands out")
    page.get_by_label("Artwork").set_input_files(tmp_path / "next.jpg")
    for wanted in (neighbour, box):
        expect(page.get_by_role("button", name="Test and teach")).to_be_visible()
        drag_around(page, wanted.grown(0.05, 0.05), photo.shape[1])
        expect(page.get_by_role("button", name="Test and teach")).to_be_visible()
        corners = np.array(points_in(page.locator(".marked polygon").get_attribute("points")))
        assert Box(*corners.min(0), *corners.max(0)).iou(wanted) > 0.8
    page.get_by_label("Tap its corners").check()
    scale = (picture := page.locator(".marked svg")).bounding_box()["width"] / photo.shape[1]
    for x, y in corners[:: max(1, len(corners) // 8)]:
        picture.click(position={"x": x * scale, "y": y * scale})
    tapped = np.array(points_in(page.locator(".marked polygon").get_attribute("points")))
    assert np.abs(tapped - corners[:: max(1, len(corners) // 8)]).max() < 10
    page.get_by_label("Drag a box around it").check()
    drag_around(page, box.grown(0.05, 0.05), photo.shape[1])
    page.get_by_label("As in the registry").fill("resident")
    page.get_by_label("A new name makes a new edition").fill("<b>Spring 2028")
    press(page, "Test and teach")
    new = page.get_by_role("group", name="Edition <b>Spring 2028")
    expect(new).to_be_visible(timeout=120_000)
    pictures_load(page)
    new.get_by_label("First day").fill("2999-01-01")
    new.get_by_role("button", name="Save days").click()
    shows(page, "Not begun")
    page.get_by_role("link", name="Who still shows an old one").click()
    expect(page.get_by_role("row", name="KX21")).to_be_visible()
    page.go_back()
    page.get_by_role("region", name="resident").get_by_role("button", name="Retire").click()
    shows(page, "Retired")

    page.goto("/try")
    page.get_by_label("A photo").set_input_files(frames["A resident"])
    press(page, "Judge it")
    shows(page, "a permit design that has been retired")
    pictures_load(page)
    page.get_by_label("A photo").set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"no photo"})
    press(page, "Judge it")
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_text("a permit design that has been retired")).to_be_hidden()
    console.api.patch("/v1/permits/resident", json={"retired": False}).raise_for_status()


def test_a_manager_adds_a_camera_and_draws_its_lane(console, sign_in, frames):
    page = sign_in("manager", "/cameras")
    page.get_by_label("A new camera").fill("yard")
    press(page, "Add")
    press(page, "Make a URL with a key in it")
    url = page.locator("output").inner_text()
    with Client(console.url, "") as installer:
        del installer.headers["authorization"]
        assert installer.post(url, content=frames["Nobody"].read_bytes()).status_code == 200
    page.reload()
    pictures_load(page)
    lane = page.locator("#lane")
    size = lane.bounding_box()
    for x, y in ((0.01, 0.99), (0.5, 0.25), (0.99, 0.99)):
        lane.click(position={"x": x * size["width"], "y": y * size["height"]})
    page.get_by_label("Turn its pictures").select_option("90")
    page.get_by_label("A plate with no vehicle in view").select_option("yes")
    press(page, "Save")
    shows(page, "yard is saved.")
    corners = [value for corner in console.api.get("/v1/cameras/yard").json()["lane"] for value in corner.values()]
    assert corners == pytest.approx([0, 1, 0.5, 0.25, 1, 1], abs=0.01)
    assert {"rotation": 90, "plate_camera": "yes"}.items() <= console.api.get("/v1/cameras/yard").json().items()


def test_a_guard_names_a_sticker_and_a_manager_forgets_a_plates_looks(console, sign_in, frames):
    decision = console.camera.send_frame(frames["A cloned plate"])
    page = sign_in("north-desk", f"/decisions/{decision['id']}")
    page.get_by_text("which sticker is a permit").click()
    pictures_load(page)
    page.get_by_label("Sticker 1 is").select_option("resident")
    press(page, "Teach")
    shows(page, "The site learns from it")
    page = sign_in("manager", "/registration?plate=RN19CAV")
    press(page, "Forget how it looks")
    shows(page, "Its looks are forgotten.")
    page.wait_for_load_state()


def arrives(console, car, seed, folder, infrared=False):
    rng = random.Random(seed)
    (folder / "empty.jpg").write_bytes(encoded(empty_lane(rng), "JPEG"))
    pixels = arrival(car, rng).pixels
    (folder / "car.jpg").write_bytes(encoded(in_infrared(pixels, rng) if infrared else pixels, "JPEG"))
    console.camera.send_frame(folder / "empty.jpg")
    return console.camera.send_frame(folder / "car.jpg")


def test_a_clone_is_shown_beside_the_plates_own_vehicle_and_listed(console, sign_in, tmp_path):
    console.api.post("/v1/registrations", json={"plate": "TU55 CKA"}).raise_for_status()
    assert arrives(console, Car(HATCH, RED, "TU55 CKA"), 1, tmp_path)["outcome"] == "allow"
    held = arrives(console, Car(RANGER, BLUE, "TU55 CKA"), 2, tmp_path)
    assert held["reasons"] == ["unlike_earlier_passages"]
    guard, manager = sign_in("north-desk", f"/review?show={held['id']}"), sign_in("manager", "/two-bodies")
    for page in (guard, manager):
        expect(page.locator(".visits img")).to_have_count(2)
        pictures_load(page)
        fits_a_phone(page)
    press(guard, "It is the same vehicle")
    shows(guard, "Its looks are remembered")
    press(manager, "A new vehicle")
    shows(manager, "Only the new vehicle passes")
    assert "TU55CKA" not in console.api.get("/v1/two-bodies").text


def test_a_guard_vouches_for_a_permit_at_night(console, sign_in, tmp_path):
    console.api.post("/v1/registrations", json={"plate": "NE71 GHT", "permit": "resident"}).raise_for_status()
    car = Car(HATCH, SILVER, "NE71 GHT", [permit("301")])
    held = arrives(console, car, 3, tmp_path, infrared=True)
    assert held["reasons"] == ["no_colour"]
    page = sign_in("north-desk", f"/review?show={held['id']}")
    fits_a_phone(page)
    press(page, "This is it")
    shows(page, "It counts as verified")
    passed = arrives(console, car, 3, tmp_path, infrared=True)
    assert (passed["outcome"], passed["notes"]) == ("allow", ["permit_recalled"])
