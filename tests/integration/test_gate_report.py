"""The report on a gate, and the checklist."""

import json
import random
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from support.analyses import analysis
from support.gatehouse import FULL, Gatehouse
from support.traffic import store_passages
from typer.testing import CliRunner

from gatepost.application.accounts import set_user
from gatepost.application.alarms import raise_alarm
from gatepost.application.gates import open_gate, try_barrier
from gatepost.application.going_live.checklist import checklist
from gatepost.application.going_live.marks import draw_sample, mark_decision
from gatepost.application.going_live.report import gate_report
from gatepost.application.keys import create_key
from gatepost.cli import app
from gatepost.domain.access import Role
from gatepost.domain.alarms import AlarmKind, Fault
from gatepost.domain.going_live.marks import Judgement
from gatepost.domain.rules.site import Camera, Gate
from gatepost.platform.settings import load_settings

RIGHT, WRONG, UNSURE = Judgement


def report(gate):
    return gate_report(gate.site, 14, "gate").gates[0]


def counts(share):
    return share.count, share.of


@pytest.mark.parametrize("shadow", [False, True])
def test_it_counts_what_gatepost_decided_before_any_guard_did(any_gate, shadow):
    gate = any_gate
    gate.set(Gate, "gate", shadow=shadow)
    gate.register("EX1111", valid_until=gate.now.replace(year=2020, tzinfo=None))
    gate.send(analysis())
    for seen, answer in [
        (analysis(permits=()), "allow"),
        (analysis(permits=()), "deny"),
        (analysis("EX1111"), "allow"),
        (analysis("EX1111"), None),
        (analysis("ZZ9999"), None),
    ]:
        decision = gate.send(seen, 300)
        if answer:
            gate.wait(20)
            gate.answer(decision, answer)
    misread = gate.send(analysis("YY8888"), 300)
    gate.correct(misread, "AB0123")
    gate.answer(misread, "allow")
    gate.send(analysis(None), 300)

    day = report(gate).day
    assert (day.admissions.passages, day.holds.passages, day.refusals.passages) == (1, 3, 4)
    assert counts(day.without_a_guard) == (3, 8)
    # Stopped: one without its permit, one expired and one misread whom guards let in, and one that nobody identified.
    assert counts(day.registered_without_a_guard) == (1, 5) and day.holds_in_doubt == 1
    assert (day.refusals.guard_allowed, day.holds.guard_allowed, day.holds.guard_denied) == (2, 1, 1)
    assert (day.waiting.vehicles, day.waiting.unanswered, day.waiting.median_seconds) == (3, 1, 20)
    assert day.admissions.wrong.share is day.refusals.wrong.share is None
    assert [line.day[0] for line in report(gate).lines[3:6]] == ["not known"] * 3
    assert report(gate).lines[4].day[1] == "none of 4 spot-checked; 2 let in by a guard"


def test_a_vehicle_that_staff_help_without_answering_has_not_passed_unaided(gate):
    gate.send(analysis(permits=()))
    assert gate.send(analysis(), 2).outcome == "allow"
    gate.send(analysis("ZZ9999"), 300)
    gate.wait(8)
    gate.issue_pass("ZZ9999")
    assert gate.send(analysis("ZZ9999")).outcome == "allow"
    day = report(gate).day
    assert day.admissions.passages == 2 and counts(day.without_a_guard) == (1, 2) and day.waiting.median_seconds == 9


def test_unanswered_reviews_do_not_flatter_the_wait(gate):
    rng, held = random.Random(0), {"own_outcome": "review", "own_reason": "permit_missing"}
    store_passages(gate, rng, 4, waited=3, **held)
    store_passages(gate, rng, 6, **held)
    assert report(gate).lines[-1].day == ("no answer", "6 of 10 never answered")
    store_passages(gate, rng, 50, waited=200, **held)
    assert report(gate).lines[-1].day == ("3 min", "nine in ten within 3 min; 6 of 60 never answered")


def test_free_exits_other_gates_and_old_passages_are_left_out(gate):
    gate.set(Camera, "out", gate="gate", direction="exit")
    gate.set(Gate, "other")
    gate.set(Camera, "other", gate="other")
    gate.send(analysis())
    gate.wait(15 * 86400)
    for camera in ("out", "other"):
        assert gate.send(analysis(), 300, camera=camera).outcome == "allow"
    assert report(gate).passages == 0
    gate.set(Gate, "gate", free_exit=False)
    gate.send(analysis(), 300, camera="out")
    assert report(gate).passages == 1


def test_night_is_when_the_sun_is_down_at_the_site_or_the_camera_sees_no_colour(settings):
    gate = Gatehouse(settings.model_copy(update={"location": (-33.9, 151.2)}))
    gate.now = gate.now.replace(minute=30)
    for _ in range(48):  # In Sydney in March, the sun is up from 19:50 until 8:20 UTC.
        gate.send(analysis(), 3600)
    assert (report(gate).day.passages, report(gate).night.passages) == (24, 24)
    for light in ("greyscale", "dark"):
        gate.send(analysis(**{light: True}), 12 * 3600 if light == "greyscale" else 300)
    assert (report(gate).day.passages, report(gate).night.passages) == (24, 26)


def test_the_regulars_come_with_their_commonest_cause(any_gate):
    gate = any_gate
    gate.register("CD4567", holder="Flat 2", **FULL)
    gate.register("BL0000", blocked=True)
    arrivals = [analysis("CD4567", permits=())] * 2 + [analysis("CD4567", (), greyscale=True), analysis("CD4567")]
    arrivals += [analysis("ZZ9999")] * 2 + [analysis("BL0000")] * 5 + [analysis(permits=()), *[analysis(None)] * 3]
    decisions = [gate.send(each, 300) for each in arrivals]
    for _ in range(3):
        gate.answer(gate.send(analysis(permits=()), 300), "deny")
    first, second = report(gate).regulars
    assert (first.plate, first.holder, first.stops, first.stops_by_night, first.passages) == (
        "CD4567",
        "Flat 2",
        3,
        1,
        4,
    )
    assert (first.reason, first.page) == ("permit_missing", f"/decisions/{decisions[1].id}")
    assert (second.plate, second.reason, second.stops) == ("ZZ9999", "plate_unknown", 2)


def check_all(gate, judgement=RIGHT, draws=4):
    for _ in range(draws):
        for each in draw_sample(gate.site, None, "checker"):
            mark_decision(gate.site, each.decision, judgement, "", "checker")


@pytest.mark.parametrize(("judgement", "drivers"), [(RIGHT, 100), (WRONG, 200), (UNSURE, 200)])
def test_the_sample_says_whether_unanswered_holds_were_registered_drivers(gate, judgement, drivers):
    store_passages(gate, rng := random.Random(0), 100, pictured=False)
    store_passages(gate, rng, 100, own_outcome="review", own_reason="make_model_mismatch")
    assert counts(report(gate).day.registered_without_a_guard) == (100, 200)
    check_all(gate, judgement, draws=1)
    passed = report(gate).day.registered_without_a_guard
    assert counts(passed) == (100, drivers) and passed.estimated and passed.low < 0.85


def missing(gate):
    (own,) = (found := checklist(gate.site, 14)).gates
    steps = [step.id for step in (*found.site, *own.steps) if step.state == "missing"]
    assert own.ready == (not steps)
    return steps


@pytest.fixture
def ready(gate, device):
    """Takes a gate through its checklist."""
    evidence = ["traffic", "registered", "admissions", "refusals"]
    assert missing(gate) == ["staff", "camera", *evidence, "barrier"]
    set_user(gate.site, "desk", Role.GUARD, "a long password", "a test")
    create_key(gate.site, "gate", Role.CAMERA, "a test")
    gate.set(Gate, "gate", barrier={"url": device.url})
    open_gate(gate.site, "gate", "", "a test")
    gate.set(Gate, "gate", shadow=True)
    gate.send(analysis())
    store_passages(gate, random.Random(0), 150)
    check_all(gate, draws=3)
    assert missing(gate) == ["admissions"]
    check_all(gate, draws=1)
    assert missing(gate) == [] and checklist(gate.site, 14).gates[0].summary == "Ready to go live."
    return gate


def test_a_ready_gate_is_unready_again_when_the_site_changes(ready):
    gate = ready
    gate.set(Gate, "gate", barrier={"channel": 2})
    gate.register("CD4567", permit="untaught", group="nobody")
    mark_decision(gate.site, UUID(gate.send(analysis(), 300).id), WRONG, "", "checker")
    gate.wait(2 * 86400)
    assert missing(gate) == ["permits", "groups", "camera", "admissions", "barrier"]
    gate.set(Gate, "gate", shadow=False)
    assert checklist(gate.site, 14).gates[0].summary.startswith("Live, but not ready.")


@pytest.mark.parametrize(
    ("kind", "at", "blocks"),
    [
        ("barrier_failing", "gate", True),
        ("barrier_failing", "other", False),
        ("models_silent", None, True),
        ("webhook_failing", None, False),
    ],
)
def test_only_an_alarm_that_stops_this_gate_keeps_it_from_being_ready(gate, kind, at, blocks):
    with gate.transaction() as transaction:
        raise_alarm(transaction, AlarmKind(kind), Fault(at or "", "", at), gate.now)
    assert ("alarms" in missing(gate)) == blocks


def test_a_barrier_counts_as_tested_only_with_the_settings_that_are_saved(gate, device):
    typed = {"barrier": {"url": device.url}}
    assert try_barrier(gate.site, "gate", typed, "a test") is None and "barrier" in missing(gate)
    gate.set(Gate, "gate", shadow=True, **typed)
    assert "barrier" in missing(gate)
    try_barrier(gate.site, "gate", {}, "a test")
    assert "barrier" not in missing(gate)


def test_a_good_day_does_not_hide_a_bad_night(ready):
    rng = random.Random(1)
    store_passages(ready, rng, 3, dark=True, own_outcome="review", own_reason="no_colour")
    store_passages(ready, rng, 9, dark=True)
    assert missing(ready) == ["registered", "admissions"]
    check_all(ready, UNSURE, draws=1)
    assert missing(ready) == ["registered", "admissions"]


def test_a_gate_that_only_lets_vehicles_out_needs_no_sample(gate):
    gate.set(Camera, "gate", direction="exit")
    assert missing(gate) == ["staff", "camera", "barrier"]


def test_the_commands_mark_report_and_say_what_is_missing(tmp_path):
    gate = Gatehouse(load_settings(tmp_path))
    gate.now = datetime.now(UTC)
    (only,) = store_passages(gate, random.Random(0), 1, over=timedelta(hours=1), dark=True)

    def go_live(*arguments):
        return CliRunner().invoke(app, ["go-live", *arguments, "--data", str(tmp_path)], catch_exceptions=False)

    assert str(only) in go_live("sample").stdout
    assert go_live("mark", str(only), "right").exit_code == 0
    assert "at most 97.5% (0 of 1; between 0% and 97.5%)" in go_live("report").stdout
    done = go_live("checklist", "--json")
    assert done.exit_code == 1 and "Add the guards" in json.loads(done.stdout)["gates"][0]["missing"]
