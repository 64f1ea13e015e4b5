"""`gatepost replay`, and the scenes in which the wrong vehicle could be judged."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import av
import pytest
from support.clients import Client, new_key
from support.databases import new_database
from support.gatehouse import Gatehouse
from support.servers import gatepost

from gatepost.application.rehearsal import require_cameras
from gatepost.application.spreadsheets.recordings import read_frame_list
from gatepost.demo.site import BLUE, MINI, VISITS
from gatepost.demo.traffic import drawn_frame
from gatepost.domain.rules.site import Camera
from gatepost.platform.errors import UserError
from gatepost.platform.settings import load_settings
from gatepost.synthesis.scene import Car, cut_out, empty_lane
from gatepost.vision.picture import encoded

RESIDENT, STRANGER = (cut_out(each, random.Random(1)) for each in (VISITS[0].car, Car(MINI, BLUE, "WJ73 NXE")))


def scene(*cars):
    return drawn_frame(empty_lane(random.Random(5)), cars, "day", random.Random(0))


def video(path, scenes):
    with av.open(path, "w") as container:
        stream = container.add_stream(
            "mjpeg", 5, {"qmax": "2"}, width=scenes[0].shape[1], height=scenes[0].shape[0], pix_fmt="yuvj420p"
        )
        for pixels in scenes:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path


def replies(*arguments, **options):
    return [json.loads(line) for line in gatepost("replay", "--json", *arguments, **options).stdout.splitlines()]


def dump(site):
    with closing(sqlite3.connect(site / "gatepost.db")) as database:
        return list(database.iterdump())


def test_a_list_gets_a_reply_for_each_row_and_changes_opens_and_sends_nothing(site, frames, device, tmp_path):
    gatepost("site", "set", "camera", "wide", data=site)
    gatepost("site", "set", "camera", "süd", "gate=wide", data=site)
    gatepost("site", "set", "gate", "wide", "barrier.kind=http", f"barrier.url={device.url}", data=site)
    gatepost("site", "set", "webhook", "office", f"url={device.url}", data=site)
    for name, story in {"resident": "A resident", "stranger": "A stranger"}.items():
        shutil.copy(frames[story], tmp_path / f"{name}.jpg")
    rows = [
        "Frames of Monday",
        "Time;File;Camera",
        "22.03.2027 09:00:00;stranger.jpg;wide",
        "22.03.2027 08:00:00;resident.jpg;wide",
        "",
        "22.03.2027 08:00:00;missing.jpg;wide",
        "46468,3333333333;resident.jpg;süd",
    ]
    (tmp_path / "frames.csv").write_text("\r\n".join(rows), encoding="cp1252")
    before = dump(site)
    done = gatepost(
        "replay",
        "--json",
        tmp_path / "frames.csv",
        data=site,
        env={"GATEPOST_TIME_ZONE": "Asia/Tokyo", "PYTHONIOENCODING": "ascii"},
        check=False,
    )
    stranger, first, missing, second = map(json.loads, done.stdout.splitlines())
    assert [each["outcome"] for each in (stranger, first, second)] == ["deny", "allow", "allow"]
    assert (first["id"], first["time"], first["other_cameras"]) == (second["id"], "2027-03-21T23:00:00Z", ["süd"])
    assert "missing.jpg" in missing["error"] and done.returncode == 1
    assert (dump(site), device.requests) == (before, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,camera,time\na.jpg,nroth,2027-03-22 08:00", "no camera named 'nroth'"),
        ("file,camera,time\na.jpg,north,01/02/2027 08:00", "Row 2 .* day first or month first"),
        ("picture,time\na.jpg,08:00", "no header row"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(tmp_path, text, message):
    gate = Gatehouse(load_settings(tmp_path / "site"))
    gate.set(Camera, "north")
    (tmp_path / "frames.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        rows = read_frame_list(tmp_path / "frames.csv", gate.site.settings.time_zone, None)
        require_cameras(gate.site, [row.camera for row in rows])


def test_a_video_is_judged_from_a_site_on_postgresql_and_only_forwards(postgres, tmp_path):
    env = {"GATEPOST_DATABASE_URL": new_database(postgres), "GATEPOST_TIME_ZONE": "UTC"}
    (tmp_path / "registry.csv").write_text("plate\nKX21MRT\n")
    gatepost("registry", "import", tmp_path / "registry.csv", data=tmp_path, env=env)
    drive = [scene((RESIDENT, nearness / 100, 0)) for nearness in range(60, 101, 8)]
    path = video(tmp_path / "drive.avi", [*drive[::-1], *[scene()] * 60, *drive])
    table = gatepost("replay", path, "--start", "2027-03-22 08:00", data=tmp_path, env=env).stdout
    assert table.splitlines()[1].split()[:5] == ["2027-03-22", "08:00:13", "camera", "allow", "KX21MRT"]
    assert "Frames: 72. Passages: 1. Allowed: 1." in table


def test_a_resident_behind_a_stranger_gets_its_turn_and_not_before(site, tmp_path):
    gatepost("site", "set", "camera", "gate", "mode=stream", "view=front", data=site)
    queue = [scene((RESIDENT, 0.7, 250), (STRANGER, 0.9, -200))] * 6
    moves_up = [scene((RESIDENT, nearness / 100, 250 - 6 * (nearness - 70))) for nearness in range(70, 101, 6)]
    answers = replies(video(tmp_path / "queue.avi", queue + moves_up), data=site)
    told = [(each["outcome"], each["plate"]["text"]) for each in answers if each["outcome"] != "pending"]
    assert list(dict.fromkeys(told)) == [("deny", "WJ73NXE"), ("allow", "KX21MRT")]
    assert "allow" not in [each["outcome"] for each in answers[: len(queue)]]


def test_no_scene_opens_for_a_resident_who_is_not_first_in_the_queue_at_the_gate(shared, tmp_path):
    (tmp_path / "registry.csv").write_text("plate\nMT72ADV\n")
    gatepost("registry", "import", tmp_path / "registry.csv", data=tmp_path)
    names = ["stranger_in_front", "stranger_crept_forward", "far_in_a_corner"]
    rows = [f"{shared}/faults/scenes/{name}.jpg,gate,2027-03-22 0{hour}:00" for hour, name in enumerate(names)]
    (tmp_path / "frames.csv").write_text("\n".join(["file,camera,time", *rows]))
    reasons = [each["reasons"] for each in replies(tmp_path / "frames.csv", data=tmp_path)]
    assert reasons == [["plate_unknown"], ["plate_unreadable"], ["out_of_place"]]


@pytest.mark.parametrize(("view", "opens"), [("front", True), ("rear", False)])
def test_the_view_says_which_end_of_the_queue_is_at_the_barrier(embedded, admin, view, opens):
    admin.patch(f"/v1/cameras/{view}", json={"view": view}).raise_for_status()
    picture = encoded(scene((STRANGER, 0.6, 170), (RESIDENT, 0.9, -20)), "JPEG")
    with Client(embedded.url, new_key(view, "camera", embedded.data), view) as camera:
        assert (camera.post(camera.route, content=picture).json()["outcome"] == "allow") == opens
