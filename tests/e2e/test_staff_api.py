import csv
import io

import httpx
import pytest
from PIL import Image
from support.clients import Client, assert_problem, new_key


@pytest.fixture(scope="module")
def yard(embedded):
    with Client(embedded.url, new_key("yard", "camera", embedded.data), "yard") as client:
        yield client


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


def test_decisions_are_found_by_each_filter_and_exported(embedded, guard, admin, frames):
    with Client(embedded.url, new_key("search", "camera", embedded.data), "search") as camera:
        sent = {story: camera.send_frame(path)["id"] for story, path in frames.items()}
    guard.put(f"/v1/decisions/{sent['A stranger']}/plate", json={"plate": "zz 99"}).raise_for_status()
    guard.post(f"/v1/decisions/{sent['A stranger']}/answer", json={"outcome": "deny", "note": "=1+1"})

    def found(**filters):
        ids = {each["id"] for each in guard.decisions(gate="search", **filters)["items"]}
        return [story for story in sent if sent[story] in ids]

    assert found(plate_part="21 m") == found(holder="flat 1") == found(make="NORVIK") == ["A resident"]
    assert found(model="ranger") == ["A cloned plate", "An expired pass"]
    assert found(reason="permit_missing") == ["A missing permit"] and found(plate="ZZ99") == ["A stranger"]
    assert len(found(vehicle_type="car")) == 5 and found(vehicle_type="bus") == found(holder="%") == []
    exported = guard.get("/v1/decisions.csv", params={"gate": "search", "outcome": "deny"}).content.decode("utf-8-sig")
    rows = list(csv.DictReader(exported.splitlines()))
    assert [(row["plate"], row["note"]) for row in rows] == [("HY64TUF", ""), ("WJ73NXE", "'=1+1")]
    assert admin.get("/v1/audit").json()[0]["action"] == "decisions.exported"


def test_an_import_is_previewed_then_applied_once_and_its_export_changes_nothing(admin):
    def imported(content, **options):
        return admin.post("/v1/imports", content=content, params=options).raise_for_status().json()

    file = "Reg No;Name;Colour\nnew 1;=Unit 9;red\n".encode("utf-16")
    preview = imported(file, replace=True)
    assert [each["change"] for each in preview["rows"][:2]] == ["added", "removed"]
    assert preview["ignored_columns"] == ["Colour"] and "over a tenth" in preview["needs_force"]
    assert admin.post("/v1/imports?apply=true&replace=true", content=file).status_code == 409
    assert admin.get("/v1/registrations/NEW1").status_code == 404
    assert [imported(file, apply=True)["counts"]["added"] for _ in range(2)] == [1, 0]
    assert admin.get("/v1/registrations/NEW1").json()["weak"]
    assert imported(admin.get("/v1/registrations.csv").content, replace=True)["rows"] == []
    assert "Row 3" in admin.post("/v1/imports?apply=true", content=b"plate\nNEW2\nA*\n").json()["detail"]
    assert admin.post("/v1/registrations", json={"plate": "new-1"}).status_code == 409
    assert [admin.delete(f"/v1/registrations/{plate}").status_code for plate in ("NEW1", "NEW2")] == [204, 404]


def test_the_live_feed_tells_of_a_decision(yard, guard, frames):
    with guard.stream("GET", "/v1/live") as feed:
        decision = yard.send_frame(frames["An expired pass"])
        assert any(decision["id"] in line for line in feed.iter_lines())
