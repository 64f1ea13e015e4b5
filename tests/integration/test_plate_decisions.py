"""Doubtful, cut and lone plates at a gate, with a real database."""

import pytest
from support.analyses import EMPTY, analysis, read

from gatepost.domain.rules.site import Camera, Gate
from gatepost.storage.tables import PresenceRow

CLOSE = (400, 400, 600, 450)


def lone(plate, **changes):
    return analysis(read(plate, box=CLOSE), permits=[], vehicle=None, windshield=None, appearance=None, **changes)


def test_a_doubtful_read_passes_in_a_sparse_registry_but_not_among_a_fleets_plates(any_gate):
    doubtful = analysis(read("AB0123", {0: {"A": 0.7, "R": 0.3}}))
    assert any_gate.send(doubtful).outcome == "allow"
    for number in (*range(120, 123), *range(124, 130)):
        any_gate.register(f"AB0{number}")
    assert any_gate.send(doubtful, after=300).reasons == ["plate_uncertain"]
    assert any_gate.send(analysis(), after=300).outcome == "allow"


def test_doubtful_frames_add_up_to_an_admission(gate):
    doubts = [{0: {"A": 0.1, "R": 0.5, "H": 0.4}}, {5: {"3": 0.1, "8": 0.5, "9": 0.4}}]
    answers = [gate.send(analysis(read("AB0123", each))) for each in doubts]
    assert ([each.outcome for each in answers], gate.outcomes, gate.pulses) == (["review", "allow"], ["allow"], 1)


def test_a_cut_plate_waits_until_it_is_whole_and_never_opens_for_the_shorter_one(gate):
    gate.register("AB012")
    held = [gate.send(analysis(read("AB012", cut=True))) for _ in range(4)]
    assert ({each.outcome for each in held}, gate.pulses) == ({"review"}, 0)
    whole = gate.send(analysis())
    assert (whole.id, whole.outcome, whole.registration) == (held[0].id, "allow", "AB0123")


def test_a_guard_who_allows_a_cut_plate_does_not_put_the_shorter_one_on_site(gate):
    gate.register("AB012")
    gate.answer(gate.send(analysis(read("AB012", cut=True))), "allow")
    assert (gate.pulses, gate.stored(PresenceRow)) == (1, [])


def test_a_permit_only_gate_holds_a_plate_that_may_be_blocked(gate):
    gate.set(Gate, "gate", evidence="permit")
    gate.register("XK7734", blocked=True)
    held = gate.send(analysis(read("XK7734", {4: {"3": 0.84, "8": 0.16}})))
    assert (held.outcome, held.alerts, gate.pulses) == ("review", ["blocked"], 0)


@pytest.mark.parametrize(("visible", "outcome"), [("XK773", "review"), ("7734", "review"), ("XK778", "allow")])
def test_a_permit_only_gate_holds_what_may_be_a_part_of_a_blocked_plate(any_gate, visible, outcome):
    any_gate.set(Gate, "gate", evidence="permit")
    any_gate.register("XK7734", blocked=True)
    decision = any_gate.send(analysis(read(visible, cut=True)))
    assert (decision.outcome, bool(decision.alerts)) == (outcome, outcome == "review")


@pytest.mark.parametrize(("setting", "outcome"), [("yes", "allow"), ("no", "review"), ("auto", "review")])
def test_only_a_plate_camera_admits_a_plate_without_a_vehicle(gate, setting, outcome):
    gate.set(Camera, "gate", plate_camera=setting)
    gate.register("CD4567")
    answers = [gate.send(lone("CD4567")) for _ in range(3)]
    assert ({each.outcome for each in answers}, gate.outcomes) == ({outcome}, [outcome])


def test_a_plate_camera_cannot_waive_a_permit(gate):
    gate.set(Camera, "gate", plate_camera="yes")
    assert gate.send(lone("AB0123")).reasons == ["windshield_not_seen"]


@pytest.mark.parametrize(("setting", "at_last"), [("auto", "allow"), ("no", "review")])
def test_a_camera_that_sees_only_plates_by_night_learns_that_for_the_night_alone(gate, setting, at_last):
    gate.set(Camera, "gate", plate_camera=setting)
    plates = [f"{letter * 3}{number}" for number, letter in enumerate("CDEFGHJKL", 100)]
    for plate in plates:
        gate.register(plate)
    nights = [gate.send(lone(plate, greyscale=True), after=300).outcome for plate in plates]
    assert nights == ["review"] * 8 + [at_last]
    assert gate.send(lone(plates[0]), after=300).reasons == ["plate_without_vehicle"]


def test_a_vehicle_that_comes_so_close_that_only_its_plate_shows_stays_allowed(gate):
    first, close = gate.send(analysis()), gate.send(lone("AB0123"))
    assert (close.id, close.outcome, gate.pulses) == (first.id, "allow", 1)


def test_a_sign_in_a_streams_empty_lane_makes_no_decisions(stream):
    for seen in [lone("EXIT10")] * 8 + [analysis()] * 3 + [lone("EXIT10")] * 8 + [EMPTY]:
        stream.send(seen, after=1)
    assert stream.outcomes == ["allow"]
