"""The audit trail, by its API and on its page."""

from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import numpy as np
from playwright.sync_api import expect
from support.analyses import analysis
from support.browsers import fits_a_phone, pictures_load, press, shows
from support.gatehouse import Gatehouse

from gatepost.application.audit import audit_picture
from gatepost.application.blocks import block_plate
from gatepost.application.pictures import store_evidence
from gatepost.domain.messages import EvidenceImage
from gatepost.domain.rules.site import Gate
from gatepost.storage.tables import AuditRow
from gatepost.vision.picture import encoded


def trail(console, **filters):
    return console.api.get("/v1/audit", params=filters).raise_for_status().json()


def pictured(gate, plate="AB0123"):
    decision = gate.send(analysis(plate), after=60)
    store_evidence(gate.site, EvidenceImage(decision.id, encoded(np.zeros((480, 640, 3), np.uint8), "JPEG"), "gate"))
    return decision


def test_a_change_shows_old_and_new_and_no_secret(console):
    barrier = {"kind": "http", "url": "http://relay.invalid/open?token=sesame1", "password": "sesame2"}
    console.api.patch("/v1/gates/gate", json={"barrier": barrier}).raise_for_status()
    for _ in range(2):
        console.api.patch("/v1/gates/gate", json={"barrier": barrier, "shadow": True}).raise_for_status()
    console.api.patch("/v1/gates/gate", json={"barrier": {"password": "sesame3"}}).raise_for_status()
    secret = console.api.patch("/v1/webhooks/office", json={"url": "http://receiver.invalid/sesame4"}).json()["secret"]
    assert [each["changes"] for each in trail(console, action="gate.set", actor="script")] == [
        {"barrier.password": {"old": "(hidden)", "new": "(hidden)"}},
        {"shadow": {"old": False, "new": True}},
        {
            "barrier.url": {"old": "http://relay.invalid", "new": "http://relay.invalid/…"},
            "barrier.password": {"old": None, "new": "(hidden)"},
        },
    ]
    assert [each for each in ("sesame", secret) if each in repr(trail(console))] == []
    for gates in (None, []):
        console.api.patch("/v1/groups/staff", json={"gates": gates}).raise_for_status()
    page = console.as_admin("/audit")
    for words in ("Gates: all → none", "Shadow: no → yes", "Barrier password: changed, and kept secret"):
        shows(page, words)
    fits_a_phone(page)


def test_a_gate_is_said_to_be_opened_only_if_its_pulse_worked(console, gate, device):
    gate.set(Gate, "gate", barrier={"kind": "http", "url": device.url})
    statuses = iter((200, 500))
    device.reply = lambda _: (next(statuses), {}, b"")
    for _ in range(2):
        console.api.post("/v1/gates/gate/open", json={"note": "Ambulance"})
    assert [(each["action"], each["detail"]) for each in reversed(trail(console, action="gate", via="key"))] == [
        ("gate.open_requested", "Ambulance"),
        ("gate.opened", "Ambulance"),
        ("gate.open_requested", "Ambulance"),
        ("gate.open_failed", "The barrier answered with status 500."),
    ]


def test_the_trail_is_filtered(console, gate):
    block_plate(gate.site, "XY 9876", "<b>Towed</b>", "manager")
    console.api.put("/v1/block-list/CD4567").raise_for_status()
    for filters, subjects in [
        ({"action": "plate", "via": "key"}, ["CD4567"]),
        ({"action": "plate.blocked", "via": "person"}, ["XY9876"]),
        ({"plate": "xy-9876", "actor": ""}, ["XY9876"]),
        ({"subject": "d45", "since": "2020-01-01"}, ["CD4567"]),
        ({"until": "2020-01-01"}, []),
        ({"subject": "%"}, []),
    ]:
        assert [each["subject"] for each in trail(console, **filters)] == subjects, filters
    page = console.as_admin("/audit")
    page.get_by_text("Filter by person").click()
    page.get_by_label("Who").select_option("manager")
    page.get_by_label("Plate").fill("xy 9876")
    press(page, "Filter")
    expect(page.locator("article")).to_have_count(1)
    shows(page, "<b>Towed</b>")


def test_searches_and_pictures_are_audited_once_and_live_once_a_shift(console, gate):
    first = pictured(gate)
    page = console.as_guard("/")
    for plate in ("CD4567", "EF8901"):
        pictured(gate, plate)
        shows(page, plate)
        pictures_load(page)
    for path in ["/decisions", "/decisions?plate_part=ab+01", "/decisions?holder=Unit", f"/decisions/{first.id}"] * 2:
        page.goto(path)
        pictures_load(page)
    gate.wait(3600)
    console.api.get(f"/v1/decisions/{first.id}/picture?live=true").raise_for_status()
    looks = [each for each in trail(console) if each["action"].startswith(("picture.", "decisions."))]
    assert [(each["actor"], each["action"], each["plate"] or each["detail"]) for each in reversed(looks)] == [
        ("north-desk", "picture.watched_live", ""),
        ("north-desk", "decisions.searched", "AB01"),
        ("north-desk", "decisions.searched", "Unit"),
        ("north-desk", "picture.opened", "AB0123"),
        ("script", "picture.opened", "AB0123"),
    ]


def test_parts_of_a_picture_that_are_fetched_together_are_one_look(settings):
    gate = Gatehouse(settings)
    decision = UUID(pictured(gate).id)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: audit_picture(gate.site, decision, "guard"), range(4)))
    assert [row.action for row in gate.stored(AuditRow)].count("picture.opened") == 1
