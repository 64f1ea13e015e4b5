"""A guard's answers and corrections, and the records that follow them."""

import pytest
from support.analyses import BLUE, EMPTY, analysis, appearance, car, read

from gatepost.application.removal import remove_setting
from gatepost.domain.rules.site import Camera, Gate, Group
from gatepost.platform.errors import Conflict

NO_PERMIT = analysis(permits=[])
STRANGER = analysis("XY9876", vehicle=car(colour=BLUE))


@pytest.mark.parametrize("then_a_frame", [True, False])
@pytest.mark.parametrize("versioned", [True, False])
def test_an_allow_is_refused_once_the_vehicle_has_turned_out_to_be_blocked(any_gate, versioned, then_a_frame):
    gate, seen = any_gate, any_gate.send(NO_PERMIT)
    gate.register("AB0123", blocked=True)
    if then_a_frame:
        gate.send(NO_PERMIT)
    for _ in range(2):
        with pytest.raises(Conflict):
            gate.answer(seen, "allow", version=seen.version if versioned else None)
    (now,) = gate.decisions
    assert (now.outcome, now.alerts, now.answer, gate.pulses) == ("deny", ["blocked"], None, 0)
    assert (gate.answer(now, "allow", version=now.version).outcome, gate.pulses) == ("allow", 1)


def test_frames_that_say_nothing_new_leave_the_version_alone(gate):
    doubts = [{5: {"3": 0.6, "8": 0.4}}, {5: {"3": 0.5, "8": 0.5}}]
    answers = [gate.send(analysis(read("AB0123", each), permits=[])) for each in doubts * 4]
    assert len({each.version for each in answers}) == 1
    assert gate.answer(answers[0], "allow", version=answers[0].version).version == answers[0].version + 1


def test_an_answer_without_a_version_stands_if_the_alert_was_there_from_the_start(gate):
    gate.register("AB0123", blocked=True)
    assert gate.answer(gate.send(analysis()), "allow").barrier == "waiting"


@pytest.mark.parametrize("misread", ["XY9870", None])
def test_a_correction_and_an_allow_use_the_pass_and_put_the_right_plate_on_site(any_gate, misread):
    gate = any_gate
    gate.issue_pass("XY9876")
    corrected = gate.correct(gate.send(analysis(misread)), "XY 9876")
    assert (corrected.outcome, corrected.reasons, corrected.registration) == ("review", ["plate_corrected"], "XY9876")
    assert (corrected.plate and corrected.plate.text, gate.send(analysis(misread)).outcome) == (misread, "review")
    gate.answer(corrected, "allow", version=corrected.version)
    assert (gate.entries_left, gate.on_site, gate.pulses) == ([0], ["XY9876"], 1)


@pytest.mark.parametrize("later", [1, 3600])
def test_a_plate_that_is_corrected_to_a_blocked_one_no_longer_shows_as_passed(gate, later):
    gate.register("GH2345", blocked=True)
    held = gate.send(NO_PERMIT)
    gate.wait(later)
    corrected = gate.correct(held, "GH2345")
    assert (corrected.outcome, corrected.alerts, corrected.checks["registration"]) == ("deny", ["blocked"], "failed")


@pytest.mark.parametrize("later", [1, 3600])
def test_correcting_an_entry_moves_the_pass_and_the_place_on_site(any_gate, later):
    gate = any_gate
    gate.issue_pass("XY9876", entries=2)
    gate.issue_pass("XY9870", entries=5)
    gate.send(analysis("XY9876"))
    mistaken = gate.send(analysis("XY9876"), after=300)
    gate.wait(later)
    for _ in range(2):
        assert gate.correct(mistaken, "XY9870").outcome == "allow"
    assert (sorted(gate.entries_left), gate.on_site, gate.pulses) == ([1, 4], ["XY9870", "XY9876"], 2)


def test_a_correction_neither_doubles_a_car_on_site_nor_brings_back_one_that_has_left(gate):
    gate.set(Camera, "out", gate="gate", direction="exit")
    gate.send(analysis())
    unread = gate.answer(gate.send(analysis(None), after=300), "allow")
    gate.correct(unread, "AB0123")
    assert gate.on_site == ["AB0123"]
    gate.send(analysis(), camera="out", after=300)
    gate.correct(unread, "AB 0123")
    assert gate.on_site == []


def test_correcting_an_exit_puts_the_wrong_car_back_and_frees_the_right_one(gate):
    gate.set(Camera, "out", gate="gate", direction="exit")
    gate.register("CD4567")
    for plate in ("AB0123", "CD4567"):
        gate.send(analysis(plate), after=300)
    gate.correct(gate.send(analysis(), camera="out", after=300), "CD4567")
    assert gate.on_site == ["AB0123"]


def test_a_decision_of_a_removed_camera_can_still_be_corrected(gate):
    held = gate.send(STRANGER)
    remove_setting(gate.site, Camera, "gate", "a test")
    assert gate.correct(held, "AB0123").registration == "AB0123"


@pytest.mark.parametrize("by", ["a second answer", "the next frame"])
def test_a_pass_lets_in_a_stranger_whom_a_guard_has_denied(any_gate, by):
    gate, denied = any_gate, any_gate.answer(any_gate.send(STRANGER), "deny")
    with pytest.raises(Conflict, match="already answered deny"):
        gate.answer(denied, "allow", by="another guard")
    gate.issue_pass("XY9876")
    admitted = gate.send(STRANGER) if by == "the next frame" else gate.answer(denied, "allow")
    assert (admitted.id, gate.outcomes, gate.entries_left, gate.on_site) == (denied.id, ["allow"], [0], ["XY9876"])
    assert gate.pulses == 1


def test_a_pass_that_the_guard_knew_of_lifts_no_deny(gate):
    gate.issue_pass("AB0123")
    gate.answer(gate.send(analysis(None)), "deny")
    gate.send(EMPTY)
    gate.answer(gate.send(analysis(appearance=appearance(VW_Golf=0.9)), after=60), "deny")
    assert (gate.send(analysis(permits=[], appearance=appearance(VW_Golf=0.9))).outcome, gate.pulses) == ("deny", 0)


def test_after_two_minutes_an_allow_is_recorded_and_opens_only_if_the_guard_sees_the_vehicle(any_gate):
    gate, held = any_gate, any_gate.send(NO_PERMIT)
    gate.wait(130)
    late = gate.answer(held, "allow")
    assert (late.outcome, late.barrier, gate.pulses, gate.on_site) == ("allow", "vehicle_gone", 0, [])
    confirmed = gate.answer(late, "allow", version=late.version, still_there=True)
    assert (confirmed.barrier, confirmed.answer.overruled, gate.on_site) == ("waiting", "review", ["AB0123"])
    with pytest.raises(Conflict):
        gate.answer(confirmed, "allow", still_there=True)
    assert (gate.send(analysis()).barrier, gate.pulses) == ("already_opened", 1)


def test_a_guards_word_opens_nothing_while_the_camera_shows_another_vehicle_waiting(gate):
    held = gate.send(NO_PERMIT)
    gate.send(STRANGER, after=130)
    assert (gate.answer(held, "allow", still_there=True).barrier, gate.pulses) == ("vehicle_gone", 0)


@pytest.mark.parametrize("trouble", ["no permit", "out of hours"])
def test_a_pass_admits_a_resident_whom_the_registration_does_not(gate, trouble):
    gate.set(Group, "nights", hours=[{"days": ["sun"], "start": "01:00", "end": "02:00"}])
    gate.issue_pass("AB0123")
    assert (gate.send(analysis()).visitor_pass, gate.entries_left) == (None, [1])
    if trouble == "out of hours":
        gate.register("AB0123", group="nights")
    gate.wait(300)
    answers = [gate.send(NO_PERMIT if trouble == "no permit" else analysis()) for _ in range(3)]
    assert {each.outcome for each in answers} == {"allow"} and (gate.entries_left, gate.pulses) == ([0], 2)
    assert gate.send(NO_PERMIT, after=300).outcome != "allow"


@pytest.mark.parametrize(("blocked", "looks"), [(True, appearance(Audi_A4=0.9)), (False, appearance(VW_Golf=0.9))])
def test_a_residents_pass_admits_neither_a_blocked_plate_nor_a_clone(gate, blocked, looks):
    gate.issue_pass("AB0123")
    gate.register("AB0123", blocked=blocked)
    assert gate.send(analysis(permits=[], appearance=looks)).outcome != "allow"


def test_a_gate_in_shadow_mode_spends_no_pass_and_moves_nobody_on_or_off_site(gate):
    gate.send(analysis())
    gate.set(Camera, "trial")
    gate.set(Camera, "trial-out", gate="trial", direction="exit")
    gate.set(Gate, "trial", shadow=True)
    gate.issue_pass("XY9876")
    visitor = gate.send(STRANGER, camera="trial")
    gate.answer(gate.send(analysis("CD4567"), camera="trial", after=300), "allow")
    gate.correct(visitor, "EF8901")
    gate.send(analysis(), camera="trial-out")
    assert (gate.outcomes, gate.entries_left, gate.on_site) == (["allow"] * 4, [1], ["AB0123"])
