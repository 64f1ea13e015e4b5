import io
import re

import httpx
import pytest
from conftest import Client, new_key
from PIL import Image
from test_http import assert_problem

from gatepost.decision.service import DecisionService
from gatepost.settings import load_settings
from gatepost.staff.routes import staff_routes
from gatepost.web.app import create_app

FOR_ADMINS = r"(GET|PATCH|DELETE) /v1/(gates|cameras|groups|webhooks|audit)|(PUT|DELETE) /v1/block-list"


@pytest.fixture(scope="module")
def admin(embedded):
    with Client(embedded.url, new_key("manager", "admin", embedded.data)) as client:
        yield client


@pytest.fixture(scope="module")
def yard(embedded):
    with Client(embedded.url, new_key("yard", "camera", embedded.data), "yard") as client:
        yield client


def test_every_staff_route_refuses_the_wrong_caller(embedded, camera, guard, tmp_path):
    paths = create_app([staff_routes(DecisionService(load_settings(tmp_path)))], None, None).openapi()["paths"]
    routes = [
        (method.upper(), re.sub("{.*?}", "x", path)) for path in paths if "/v1/" in path for method in paths[path]
    ]
    assert len(routes) > 30
    for method, path in routes:
        assert httpx.request(method, embedded.url + path).status_code == 401
        assert camera.request(method, path).status_code == 403
        assert (guard.request(method, path).status_code == 403) == bool(re.match(FOR_ADMINS, f"{method} {path}")), path


def test_a_setting_is_changed_in_part_and_its_password_is_never_shown(admin, yard):
    barrier = {"kind": "shelly_gen1", "url": "http://relay.invalid", "password": "hunter2"}
    admin.patch("/v1/gates/spare", json={"barrier": barrier, "shadow": True}).raise_for_status()
    changed = admin.patch("/v1/gates/spare", json={"barrier": {"channel": 1}}).json()
    assert (changed["shadow"], changed["barrier"]["kind"], changed["barrier"]["channel"]) == (True, "shelly_gen1", 1)
    assert not any("hunter2" in admin.get(path).text for path in ("/v1/gates", "/v1/gates/spare", "/v1/audit"))
    assert admin.get("/v1/audit").json()[0]["actor"] == "manager"
    assert admin.patch("/v1/gates/spare", json={"evidence": "none"}).status_code == 422
    assert admin.put("/v1/holds/spare").status_code == 409
    assert [admin.delete(f"/v1/gates/{name}").status_code for name in ("spare", "spare", "yard")] == [204, 404, 409]


def test_a_large_or_deep_body_is_refused(embedded, admin):
    assert_problem(httpx.post(f"{embedded.url}/v1/passes", json={"holder": "x" * 200_000}), 413)
    deep = admin.patch(
        "/v1/gates/deep", content=b'{"a":' * 5000 + b"1" + b"}" * 5000, headers={"content-type": "application/json"}
    )
    assert 400 <= deep.status_code < 500


def test_a_guard_sees_the_picture_and_answers_once(yard, guard, frames):
    route = f"/v1/decisions/{yard.send_frame(frames['A missing permit'])['id']}"
    assert Image.open(io.BytesIO(guard.get(f"{route}/picture").content)).size == (960, 720)
    answered = guard.post(f"{route}/answer", json={"outcome": "allow", "note": "Permit on the seat"}).json()
    assert (answered["outcome"], answered["answer"]["by"]) == ("allow", "gatehouse") and guard.get(
        route
    ).json() == answered
    assert guard.post(f"{route}/answer", json={"outcome": "deny"}).status_code == 409
    assert "LP68WEH" in [each["plate"] for each in guard.get("/v1/on-site").json()]
    assert [guard.delete("/v1/on-site/lp68 weh").status_code for _ in range(2)] == [204, 404]


def test_a_pass_lets_a_stranger_in_unless_it_is_blocked(yard, guard, admin, frames):
    issued = guard.post("/v1/passes", json={"plate": "wj73 nxe", "holder": "A delivery"}).json()
    assert issued in guard.get("/v1/passes").json()
    admin.put("/v1/block-list/WJ73NXE", json={"note": "Unpaid"}).raise_for_status()
    assert yard.send_frame(frames["A stranger"])["alerts"] == ["blocked"]
    admin.delete("/v1/block-list/WJ73NXE").raise_for_status()
    assert yard.send_frame(frames["A stranger"])["outcome"] == "allow"
    guard.delete(f"/v1/passes/{issued['id']}").raise_for_status()
    assert guard.post("/v1/passes", json={"plate": "A1", "valid_until": "2020-01-01"}).status_code == 422
