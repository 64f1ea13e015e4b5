"""Marks, the spot check, the report and the checklist in a browser."""

import random
from uuid import UUID, uuid4

import numpy as np
from playwright.sync_api import expect
from support.analyses import analysis
from support.browsers import PHONE, fits_a_phone, press, shows
from support.clients import Client
from support.traffic import store_passages

from gatepost.application.going_live.marks import get_marking
from gatepost.application.keys import create_key
from gatepost.application.pictures import store_evidence
from gatepost.application.removal import remove_setting
from gatepost.application.site_settings import get_setting
from gatepost.domain.access import Role
from gatepost.domain.going_live.remedies import REMEDIES, remedy_for
from gatepost.domain.messages import EvidenceImage
from gatepost.domain.rules.site import Camera, Gate
from gatepost.vision.picture import encoded


def test_a_guard_marks_an_allow_and_changes_the_mark(console, gate):
    allowed = gate.send(analysis())
    page = console.as_guard(f"/decisions/{allowed.id}", size=PHONE)
    page.get_by_label("Comment").fill("<b>a van</b>")
    press(page, "Wrong")
    shows(page, "“<b>a van</b>”")
    press(page, "Right")
    shows(page, "Marked right")
    viewer = console.as_user("auditor", Role.VIEWER, f"/decisions/{allowed.id}")
    shows(viewer, "Marked right")
    expect(viewer.locator("#mark button")).to_have_count(0)
    press(page, "Take the mark back")
    expect(page.get_by_text("Marked right")).to_have_count(0)
    assert gate.pulses == 1


def test_a_sample_is_checked_on_a_phone_and_a_second_tap_marks_nothing(console, gate):
    seen = {
        "verdict": {"outcome": "allow", **analysis().model_dump(mode="json", include={"plate", "windshield", "width"})}
    }
    drawn = sorted(store_passages(gate, random.Random(0), 3, own_entry={"make": "Audi"}, dark=True, **seen))
    for each in drawn:
        store_evidence(
            gate.site, EvidenceImage(decision=str(each), jpeg=encoded(np.zeros((750, 1000, 3), np.uint8), "JPEG"))
        )
    page = console.as_admin("/report", size=PHONE)
    expect(page.get_by_role("row", name="Admissions that were wrong")).to_contain_text(
        "not known none of 3 spot-checked"
    )
    page.get_by_role("link", name="Check a sample").click()
    press(page, "Draw a sample")
    expect(page.get_by_role("button", name="Right")).to_be_enabled()
    expect(page.get_by_text("Audi", exact=True)).to_be_in_viewport()
    expect(page.get_by_alt_text("enlarged")).to_have_count(2)
    expect(page.get_by_role("button", name="Cannot tell")).to_be_in_viewport(ratio=1)
    page.route(f"**/{drawn[1]}/picture*", lambda route: (page.keyboard.press("w"), route.continue_()))
    press(page, "Wrong")
    page.wait_for_url(f"**last={drawn[0]}")
    for decision, key in zip(drawn[1:], "rc", strict=True):
        expect(page.get_by_role("button", name="Right")).to_be_enabled()
        fits_a_phone(page)
        page.keyboard.press(key)
        page.wait_for_url(f"**last={decision}")
    assert [get_marking(gate.site, each).mark.judgement for each in drawn] == ["wrong", "right", "unsure"]
    page.get_by_role("link", name="See the report").click()
    expect(page.get_by_role("row", name="Admissions that were wrong")).to_contain_text("50.0% 1 of 2, and 1 that")
    expect(page.get_by_role("row", name="In the sample")).to_contain_text(["wrong by manager", "cannot tell"])
    fits_a_phone(page)


def test_an_empty_site_leads_its_admin_to_the_checklist(console, gate):
    for kind in (Camera, Gate):
        remove_setting(gate.site, kind, "gate", "a test")
    page = console.as_admin()
    page.get_by_role("main").get_by_role("link", name="checklist").click()
    shows(page, "Next: Add a gate")
    gate.set(Gate, "Süd & O'Neil #2")
    page.reload()
    shows(page, "Not ready. Still to do: Add a camera")
    press(page, "Turn shadow mode on")
    shows(page, "It decides and records, but opens nothing.")
    assert get_setting(gate.site, Gate, "Süd & O'Neil #2").shadow
    for link in {*page.locator("main a").evaluate_all("(links) => links.map((link) => link.href)")}:
        assert page.request.get(link).ok, link


def test_every_remedy_leads_to_a_page(console, gate):
    for _ in range(2):
        decision = UUID(gate.send(analysis("ZZ9999"), 300).id)
    page = console.as_admin("/report", size=PHONE)
    fits_a_phone(page)
    page.get_by_role("link", name="register it").click()
    expect(page.get_by_label("Plate", exact=True)).to_have_value("ZZ9999")
    vehicles = [("AB0123", True, "gate"), ("ZZ9999", False, None)]
    for path in {remedy_for(reason, *each, decision).page for reason in REMEDIES for each in vehicles}:
        assert page.request.get(path).ok, path


def test_a_key_gets_only_its_own_gates_sample(console, gate):
    gate.set(Gate, "other")
    (own,), (other,) = (store_passages(gate, random.Random(name), 1, gate=name) for name in ("gate", "other"))
    with Client(console.url, create_key(gate.site, "desk", Role.GUARD, "a test", gates=frozenset({"gate"}))) as desk:
        assert [each["decision"] for each in desk.post("/v1/sample", json={}).json()] == [str(own)]
        for refused in (
            desk.post("/v1/sample", json={"gate": "other"}),
            desk.put(f"/v1/decisions/{other}/mark", json={"judgement": "right"}),
            desk.get("/v1/report"),
        ):
            assert refused.status_code == 403
    assert console.api.get("/v1/report", params={"gate": "nowhere"}).status_code == 404
    assert console.api.put(f"/v1/decisions/{uuid4()}/mark", json={"judgement": "right"}).status_code == 404
