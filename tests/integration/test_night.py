"""Permits in frames without colour, and motorcycles."""

from dataclasses import replace
from datetime import date
from uuid import UUID

import pytest
from support.analyses import BOX, appearance, car
from support.looks import OTHER, OWN, seen, visit

from gatepost.application.erasure import erase_plate
from gatepost.application.spreadsheets.importing import read_import
from gatepost.application.vouching import vouch_for_permit, withdraw_word
from gatepost.domain.analysis import Permit, Sticker, Vehicle, Windshield
from gatepost.domain.editions import Term
from gatepost.domain.rules.site import Camera, Gate
from gatepost.platform.errors import Conflict, NotFound
from gatepost.storage import examples
from gatepost.storage.enrolment_tables import ExampleRow
from gatepost.storage.history_tables import VerificationRow

DAY = 86400
GLASS, PERMIT, DISC = Windshield(box=(300, 140, 600, 240)), (320, 200, 344, 224), (550, 200, 574, 224)


def stickers(boxes):
    return [Sticker(box=each, score=0.99) for each in boxes]


def by_day(embedding=OWN, boxes=(PERMIT, DISC), edition=""):
    permits = [Permit(design="staff", score=0.97, box=PERMIT, edition=edition)] * (PERMIT in boxes)
    return seen(embedding, windshield=GLASS, stickers=stickers(boxes)).model_copy(update={"permits": permits})


def at_night(embedding=OWN, boxes=(PERMIT, DISC)):
    changes = {"permits": [], "greyscale": True, "vehicle": car(colour=None)}
    return by_day(embedding, boxes).model_copy(update=changes)


@pytest.fixture
def verified(gate):
    assert visit(gate, by_day()).notes == []
    return gate


def test_a_permit_is_recalled_for_30_days_and_the_verdict_says_so(any_gate):
    assert visit(any_gate, at_night()).reasons == ["no_colour"]
    visit(any_gate, by_day())
    for _ in range(10):
        decision = visit(any_gate, at_night(), after=2.9 * DAY)
        assert (decision.outcome, decision.checks["permit"], decision.notes) == ("allow", "passed", ["permit_recalled"])
    assert "its permit was verified lately" in any_gate.decisions[-1].in_words
    assert visit(any_gate, at_night(), after=2 * DAY).reasons == ["no_colour"]
    erase_plate(any_gate.site, "AB0123", "a manager")
    assert any_gate.stored(VerificationRow) == []


@pytest.mark.parametrize(
    ("frame", "reasons", "notes"),
    [
        (at_night(boxes=[DISC]), ["no_colour"], ["permit_not_in_place"]),
        (at_night(boxes=[(308, 203, 356, 221), DISC]), ["no_colour"], ["permit_not_in_place"]),
        (at_night(OTHER), ["no_colour", "unlike_earlier_passages"], []),
        (at_night().model_copy(update={"portrait": None}), ["no_colour"], []),
        (at_night().model_copy(update={"windshield": None, "stickers": []}), ["no_colour"], []),
        (by_day().model_copy(update={"permits": []}), ["permit_missing"], []),
    ],
    ids=["taken out", "another shape", "a clone", "no portrait", "no windshield", "in colour"],
)
def test_a_permit_is_not_recalled(verified, frame, reasons, notes):
    decision = visit(verified, frame)
    assert (decision.reasons, decision.notes) == (reasons, notes)


def test_a_match_with_earlier_passages_outweighs_the_make_only_without_colour(verified):
    golf = {"appearance": appearance(VW_Golf=0.95)}
    outcomes = [visit(verified, each.model_copy(update=golf)).outcome for each in (at_night(), by_day())]
    assert outcomes == ["allow", "review"]


def test_a_faint_sticker_will_do_where_the_permit_is_known_to_be(verified):
    frame = at_night(boxes=[]).model_copy(update={"faint_stickers": stickers([PERMIT])})
    assert visit(verified, frame).notes == ["permit_recalled"]


def test_a_frame_that_misses_the_sticker_does_not_hold_a_vehicle_that_has_passed(verified):
    passed, next_frame = visit(verified, at_night()), verified.send(at_night(boxes=[]))
    assert (next_frame.id, next_frame.outcome) == (passed.id, "allow")


def test_a_permit_of_a_design_that_is_no_longer_the_registered_one_is_not_recalled(gate):
    gate.add(ExampleRow(network="sticker_verifier", digest="2", name=["resident"], png=b""))
    visit(gate, by_day())
    gate.register("AB0123", permit="resident")
    assert visit(gate, at_night()).reasons == ["no_colour"]


@pytest.mark.parametrize("by_guard", [False, True])
def test_a_verification_ends_with_its_edition(gate, monkeypatch, by_guard):
    editions, stored = {"staff": {"old": Term(None, date(2027, 3, 12)), "new": Term()}}, examples.enrolled_classes
    for module in (examples.__name__, vouch_for_permit.__module__):
        monkeypatch.setattr(f"{module}.enrolled_classes", lambda each: replace(stored(each), editions=editions))
    first = visit(gate, at_night() if by_guard else by_day(edition="old"))
    if by_guard:
        vouch_for_permit(gate.site, UUID(first.id), 0, "a guard")
    assert [visit(gate, at_night(), after=2 * DAY).outcome for _ in "ab"] == ["allow", "review"]


def test_a_guards_word_is_a_verification_and_an_allow_alone_is_not(any_gate):
    any_gate.answer(visit(any_gate, at_night()), "allow")
    held = visit(any_gate, at_night())
    assert held.reasons == ["no_colour"]
    with pytest.raises(NotFound):
        vouch_for_permit(any_gate.site, UUID(held.id), 2, "a guard")
    vouch_for_permit(any_gate.site, UUID(held.id), 0, "a guard")
    assert [visit(any_gate, at_night(boxes=each)).outcome for each in ([PERMIT], [DISC])] == ["allow", "review"]
    withdraw_word(any_gate.site, UUID(held.id), "a guard")
    assert visit(any_gate, at_night()).outcome == "review"


def test_a_word_that_names_no_sticker_needs_them_all(gate):
    vouch_for_permit(gate.site, UUID(visit(gate, at_night()).id), None, "a guard")
    assert [visit(gate, at_night(boxes=each)).outcome for each in ([DISC], [PERMIT, DISC])] == ["review", "allow"]


@pytest.mark.parametrize("frame", [at_night(OTHER), at_night(boxes=[]), seen(plate="XY999")])
def test_no_word_is_taken_for_a_clone_a_bare_windshield_or_a_stranger(verified, frame):
    with pytest.raises(Conflict):
        vouch_for_permit(verified.site, UUID(visit(verified, frame).id), None, "a guard")


def test_a_guards_deny_ends_the_owners_verification_but_a_clones_does_not(verified):
    verified.answer(visit(verified, at_night(OTHER)), "deny")
    assert visit(verified, at_night()).outcome == "allow"
    verified.answer(visit(verified, by_day().model_copy(update={"permits": []})), "deny")
    assert visit(verified, at_night()).reasons == ["no_colour"]


@pytest.mark.parametrize("shadow", [False, True])
def test_a_verification_counts_at_other_gates_unless_it_was_made_in_shadow_mode(gate, shadow):
    gate.set(Camera, "south")
    gate.set(Gate, "south", shadow=shadow)
    gate.register("AB0123", permit=None)
    visit(gate, by_day(boxes=[]))
    gate.register("AB0123", permit="staff")
    visit(gate, by_day(), "south")
    assert [visit(gate, at_night(), each).outcome for each in ("south", "gate")] == [
        "allow",
        "review" if shadow else "allow",
    ]


def test_a_permit_only_gate_recalls_a_registered_vehicles_permit(gate):
    gate.set(Gate, "gate", evidence="permit")
    visit(gate, by_day())
    assert [visit(gate, at_night(each)).outcome for each in (OWN, OTHER)] == ["allow", "review"]


def test_a_gate_may_accept_plate_and_looks_when_there_is_no_colour(gate):
    gate.set(Gate, "gate", without_colour="looks")
    decision = visit(gate, at_night(boxes=[]))
    assert (decision.outcome, decision.checks["permit"], decision.notes) == ("allow", "not_seen", ["permit_waived"])
    assert visit(gate, at_night(OTHER)).reasons == ["unlike_earlier_passages"]
    assert visit(gate, by_day(boxes=[])).reasons == ["permit_missing"]
    gate.set(Camera, "overview", gate="gate")
    assert gate.together(overview=by_day(boxes=[]), gate=at_night(boxes=[]))[0].reasons == ["permit_missing"]


def two_wheeler(embedding=OWN, kind="motorcycle", width=250):
    vehicle = Vehicle(box=(0, 0, width, 400), score=0.99, type=kind)
    return seen(embedding, permits=[], windshield=None, vehicle=vehicle, appearance=appearance(VW_Golf=0.95))


@pytest.mark.parametrize("evidence", ["all", "permit"])
def test_a_motorcycle_is_judged_on_plate_and_looks_if_it_is_registered_as_one_and_seen_to_be(gate, evidence):
    gate.set(Gate, "gate", evidence=evidence)
    assert visit(gate, two_wheeler()).outcome == "review"
    (entry,) = read_import(b"Plate,Vehicle type\nAB0123,Motorbike\n", gate.site.settings.time_zone).entries
    gate.register(**entry)
    for a_car in (two_wheeler(kind="car"), two_wheeler(width=5 * (BOX[2] - BOX[0]))):
        assert "windshield_not_seen" in visit(gate, a_car).reasons
    decision = visit(gate, two_wheeler())
    assert (decision.outcome, decision.notes) == ("allow", ["motorcycle"])
    assert visit(gate, two_wheeler(OTHER)).reasons == ["unlike_earlier_passages"]
