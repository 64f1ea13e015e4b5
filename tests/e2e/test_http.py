"""`gatepost serve`, as cameras and staff call it."""

import socket
from datetime import datetime
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from PIL import Image
from support.clients import Client, as_replied, assert_problem, new_key
from support.pictures import half, saved, turned
from support.servers import gatepost

STORIES = {
    "A resident": ("allow", [], "KX21MRT"),
    "A missing permit": ("review", ["permit_missing"], "LP68WEH"),
    "A cloned plate": ("review", ["make_model_mismatch"], "RN19CAV"),
    "A stranger": ("deny", ["plate_unknown"], "WJ73NXE"),
    "An expired pass": ("deny", ["expired"], "HY64TUF"),
}


@pytest.fixture
def resident(frames):
    return Image.open(frames["A resident"])


@pytest.mark.parametrize("story", STORIES)
def test_a_frame_gets_its_verdict_and_can_be_looked_up(camera, guard, frames, story):
    decision = camera.send_frame(frames[story])
    assert (decision["outcome"], decision["reasons"], decision["plate"]["text"]) == STORIES[story]
    assert as_replied(guard.get(f"/v1/decisions/{decision['id']}").json()) == decision
    assert [*map(as_replied, guard.decisions(limit=1)["items"])] == [decision]


def test_an_empty_lane_is_none_and_has_no_id(camera, frames):
    decision = camera.send_frame(frames["Nobody"])
    assert [decision[field] for field in ("outcome", "id", "vehicle", "stickers")] == ["none", None, None, []]


PICTURES = {
    "PNG": lambda image: saved(image, "PNG"),
    "WebP": lambda image: saved(image, "WEBP", quality=90),
    "progressive": lambda image: saved(image, "JPEG", progressive=True, quality=90),
    "CMYK": lambda image: saved(image.convert("CMYK"), "JPEG", quality=90),
    "alpha": lambda image: saved(image.convert("RGBA"), "PNG"),
    "WebP with alpha": lambda image: saved(
        Image.merge("RGBA", (*image.split(), Image.new("L", image.size, 250))), "WEBP"
    ),
    "palette": lambda image: saved(image.quantize(), "PNG"),
    "greyscale": lambda image: saved(image.convert("L"), "JPEG"),
    "16-bit greyscale": lambda image: saved(Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 257), "PNG"),
    "EXIF 6": lambda image: turned(image, 6),
    "EXIF 8 in WebP": lambda image: turned(image, 8, "WEBP"),
}


@pytest.mark.parametrize("make", PICTURES.values(), ids=PICTURES)
def test_each_kind_of_picture_gives_the_upright_result(camera, frames, resident, make):
    plain, plate = (
        camera.send_frame(frames["A resident"])["plate"],
        camera.post(camera.route, content=make(resident)).json()["plate"],
    )
    assert plate["text"] == plain["text"]
    assert plate["box"] == pytest.approx(plain["box"], abs=8)


BAD_BODIES = {
    "empty": (400, lambda _: b""),
    "text": (415, lambda _: b"not a picture"),
    "GIF": (415, lambda image: saved(image, "GIF")),
    "half a JPEG": (400, lambda image: half(saved(image, "JPEG"))),
    "half a progressive JPEG": (400, lambda image: half(saved(image, "JPEG", progressive=True))),
    "half a PNG": (400, lambda image: half(saved(image, "PNG"))),
    "half a WebP": (400, lambda image: half(saved(image, "WEBP"))),
    "over 20 MB": (413, lambda _: bytes(20_000_001)),
    "over 20 MB in chunks": (413, lambda _: iter([bytes(1_000_000)] * 21)),
    "over 50 megapixels": (413, lambda _: saved(Image.new("1", (7100, 7100)), "PNG")),
    "far over 50 megapixels": (413, lambda _: saved(Image.new("1", (15000, 15000)), "PNG")),
}


@pytest.mark.parametrize(("status", "make"), BAD_BODIES.values(), ids=BAD_BODIES)
def test_a_bad_body_is_refused_and_leaves_no_record(camera, guard, resident, status, make):
    before = guard.decisions(limit=1)
    assert_problem(camera.post(camera.route, content=make(resident)), status)
    assert guard.decisions(limit=1) == before


def test_an_oversized_body_is_refused_before_it_is_sent(camera, embedded):
    head = f"POST {camera.route} HTTP/1.1\r\nHost: gate\r\nAuthorization: {camera.headers['authorization']}\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(embedded.url).port), timeout=20) as connection:
        connection.sendall(f"{head}Content-Length: 9000000000\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 2)])
def test_a_sliver_of_a_picture_shows_no_vehicle(camera, size):
    assert camera.post(camera.route, content=saved(Image.new("RGB", size), "PNG")).json()["outcome"] == "none"


def test_a_form_is_judged_on_its_largest_picture_with_or_without_file_names(camera, frames, resident):
    parts = [("note", (None, "hello")), ("crop", ("a.png", saved(resident.resize((80, 60)), "PNG")))]
    parts.append(("scene", (None, frames["A resident"].read_bytes())))
    assert camera.post(camera.route, files=parts).json()["outcome"] == "allow"


def test_a_bad_form_is_refused(camera):
    assert_problem(camera.post(camera.route, files={"note": (None, "hello")}), 415)
    assert_problem(camera.post(camera.route, files=[("note", (None, "hello"))] * 40), 413)
    for kind in ("multipart/form-data", "multipart/form-data; boundary=x"):
        assert_problem(camera.post(camera.route, content=b"--y\r\nbroken", headers={"content-type": kind}), 400)


@pytest.mark.parametrize("route", ["POST /v1/cameras/gate/frames", "GET /v1/decisions", "GET /v1/decisions/1"])
@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer", "Basic YTpi"])
def test_no_key_or_a_wrong_one_gets_401(embedded, route, header):
    method, path = route.split()
    assert_problem(httpx.request(method, embedded.url + path, headers={"Authorization": header} if header else {}), 401)


def test_only_the_health_checks_are_open(embedded):
    paths = ["/healthz", "/readyz", "/", "/docs", "/redoc", "/openapi.json", "/v1/openapi.json"]
    assert [path for path in paths if httpx.get(embedded.url + path).is_success] == ["/healthz", "/readyz"]


def test_the_wrong_role_or_camera_gets_403(camera, guard):
    assert_problem(camera.get("/v1/decisions"), 403)
    assert_problem(camera.get("/v1/decisions/1"), 403)
    assert_problem(camera.post("/v1/cameras/other/frames"), 403)
    assert_problem(guard.post("/v1/cameras/gatehouse/frames"), 403)


def test_a_revoked_key_stops_at_once(embedded):
    with Client(embedded.url, new_key("leaver", "admin", embedded.data)) as admin:
        assert admin.get("/v1/decisions").status_code == 200
        (line,) = [
            line for line in gatepost("keys", "list", data=embedded.data).stdout.splitlines() if "leaver" in line
        ]
        gatepost("keys", "revoke", line.split()[0], data=embedded.data)
        assert_problem(admin.get("/v1/decisions"), 401)


def test_decisions_are_filtered_and_paged_newest_first(embedded, guard, frames):
    with Client(embedded.url, new_key("paged", "camera", embedded.data), "paged") as camera:
        sent = [camera.send_frame(frames[story]) for story in STORIES][::-1]

    def found(**filters):
        return [*map(as_replied, guard.decisions(camera="paged", **filters)["items"])]

    pages = [guard.decisions(camera="paged", limit=2, plate="", cursor="")]
    while pages[-1]["next"]:
        pages.append(guard.decisions(camera="paged", limit=2, cursor=pages[-1]["next"]))
    assert [[*map(as_replied, page["items"])] for page in pages] == [sent[:2], sent[2:4], sent[4:]]
    assert found(plate="kx21 mrt") == sent[4:]
    assert found(outcome="deny") == sent[:2]
    assert found(since=sent[3]["time"], until=sent[1]["time"]) == sent[1:4]
    assert found(until=datetime.fromisoformat(sent[0]["time"]).astimezone().date().isoformat()) == sent


@pytest.mark.parametrize(
    "query",
    [
        "limit=0",
        "limit=x",
        "outcome=open",
        "since=soon",
        "until=0001-01-01",
        "cursor=x",
        "plate=%25",
        "camera=%00",
        "plat=A",
    ],
)
def test_a_bad_filter_gets_422(guard, query):
    assert_problem(guard.get(f"/v1/decisions?{query}"), 422)


@pytest.mark.parametrize("decision_id", ["nonsense", "0" * 32])
def test_an_unknown_decision_gets_404(guard, decision_id):
    assert_problem(guard.get(f"/v1/decisions/{decision_id}"), 404)
