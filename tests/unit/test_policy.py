from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.analyses import analysis, appearance, read

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.plate_keys import folded
from gatepost.domain.reasons import IN_WORDS, Reason
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.policy import judge
from gatepost.inference.runtime import Model

NOW, TICK = datetime.fromisoformat("2027-03-10T12:00"), timedelta(seconds=1)
KNOWN = EnrolledClasses(
    frozenset({"staff", "resident", "old"}),
    {("audi", "a4"): 8, ("audi", "a3"): 1, ("volkswagen", "golf"): 8},
    frozenset({"old"}),
)
ZERO_OR_O = {2: {"0": 0.6, "O": 0.39}}


def doubt(character, probability):
    """About a plate's first character."""
    return {0: {character: probability, "R": 1 - probability}}


def registration(**changes):
    return Registration(**{"plate": "AB0123", "make": "Audi", "model": "A4", "permit": "staff"} | changes)


def verdict(seen, *registrations):
    return judge(seen, PolicyContext(NOW, {each.plate: each for each in registrations}, KNOWN))


PLATE_ONLY = {"make": None, "model": None, "permit": None}
RULES = {
    "plate, permit and car agree": (analysis(), {}, "allow", []),
    "a plate-only registration needs its plate alone": (analysis(permits=[], appearance=None), PLATE_ONLY, "allow", []),
    "the named permit counts beside another": (analysis(permits=["resident", "staff"]), {}, "allow", []),
    "a design's case does not matter": (analysis(), {"permit": "STAFF"}, "allow", []),
    "the last instant is still valid": (analysis(), {"valid_from": NOW, "valid_until": NOW}, "allow", []),
    "blocked": (analysis(), {"blocked": True}, "deny", ["blocked"]),
    "expired": (analysis(), {"valid_until": NOW - TICK}, "deny", ["expired"]),
    "not begun": (analysis(), {"valid_from": NOW + TICK}, "deny", ["not_yet_valid"]),
    "one clear character off is a stranger": (analysis("AB0124"), {}, "deny", ["plate_unknown"]),
    "O is 0 and I is 1": (analysis("ABOI23"), PLATE_ONLY, "allow", []),
    "a suffix is no match": (analysis("0123"), {}, "deny", ["plate_unknown"]),
    "no plate": (analysis(None), {}, "review", ["plate_unreadable"]),
    "a doubted stranger is not denied": (analysis(read("XY0999", doubt("X", 0.6))), {}, "review", ["plate_uncertain"]),
    "a likely plate needs no second factor": (analysis(read("AB0123", doubt("A", 0.6))), PLATE_ONLY, "allow", []),
    "a registered plate need not be the likeliest text": (analysis(read("AB0123", doubt("A", 0.3))), {}, "allow", []),
    "an unlikely plate is held": (analysis(read("AB0123", doubt("A", 0.1))), {}, "review", ["plate_uncertain"]),
    "a sure read that may yet be registered is not denied": (
        analysis(read("AB0123", doubt("A", 0.02))),
        {},
        "review",
        ["plate_uncertain"],
    ),
    "nobody is turned away on a doubtful read": (
        analysis(read("AB0123", doubt("A", 0.6))),
        {"valid_until": NOW - TICK},
        "review",
        ["plate_uncertain", "expired"],
    ),
    "a cut plate is not allowed": (analysis(read("AB0123", cut=True)), {}, "review", ["plate_cut_off"]),
    "a cut plate is not denied": (analysis(read("AB012", cut=True)), {}, "review", ["plate_cut_off"]),
    "a picture of a plate alone may pass": (analysis(vehicle=None), PLATE_ONLY, "allow", []),
    "no permit": (analysis(permits=[]), {}, "review", ["permit_missing"]),
    "another design": (analysis(permits=["resident"]), {}, "review", ["permit_wrong"]),
    "an untaught design": (analysis(), {"permit": "visitor"}, "review", ["permit_untaught"]),
    "a retired design": (analysis(permits=["old"]), {"permit": "old"}, "review", ["permit_retired"]),
    "no windshield": (analysis(permits=[], windshield=None), {}, "review", ["windshield_not_seen"]),
    "surely another make": (analysis(appearance=appearance(VW_Golf=0.9)), {}, "review", ["make_model_mismatch"]),
    "another make contradicts an unlearned model too": (
        analysis(),
        {"make": "Kia", "model": "Rio"},
        "review",
        ["make_model_mismatch"],
    ),
    "a well-learned model plainly does not fit": (
        analysis(appearance=appearance()),
        {},
        "review",
        ["make_model_mismatch"],
    ),
    "a barely learned model need not fit": (analysis(), {"model": "A3"}, "allow", []),
    "an unlearned model is no mismatch": (
        analysis(appearance=appearance()),
        {"make": "Kia", "model": "Rio"},
        "allow",
        [],
    ),
    "VW is Volkswagen": (
        analysis(appearance=appearance(VW_Golf=0.9)),
        {"make": "volkswagen", "model": "GOLF"},
        "allow",
        [],
    ),
    "an empty lane": (FrameAnalysis(), {}, "none", ["no_vehicle"]),
    "a silent detector is no empty lane": (
        FrameAnalysis(unanswered=["vehicle_detector"]),
        {},
        "review",
        ["model_unavailable"],
    ),
}


@pytest.mark.parametrize(("seen", "registered", "outcome", "reasons"), RULES.values(), ids=RULES)
def test_default_policy(seen, registered, outcome, reasons):
    result = verdict(seen, registration(**registered))
    assert (result.outcome, result.reasons) == (outcome, reasons)


def test_a_doubted_read_that_fits_two_registrations_goes_to_review():
    result = verdict(analysis(read("AB0123", ZERO_OR_O)), registration(), registration(plate="ABO123"))
    assert (result.outcome, result.reasons) == ("review", ["plate_ambiguous"])


def test_the_plate_stays_as_read_when_it_is_matched():
    result = verdict(analysis(read("AB0123", ZERO_OR_O | doubt("A", 0.4))), registration(plate="ABO123"))
    assert (result.plate.text, result.registration) == ("RB0123", "ABO123")


def test_a_verdict_says_whether_the_looks_were_checked():
    assert verdict(analysis(), registration()).checks["make_model"] == "passed"
    assert verdict(analysis(appearance=None), registration()).checks["make_model"] == "not_seen"
    assert "make_model" not in verdict(analysis(), registration(**PLATE_ONLY)).checks


def test_every_reason_has_words():
    assert IN_WORDS.keys() == set(Reason)


@st.composite
def reads(draw):
    text = draw(st.sampled_from(["AB0123", "ABO123", "A80123", "AB0124"]))
    doubts = {}
    for at in draw(st.sets(st.integers(0, 5), max_size=2)):
        probability, other = draw(st.floats(0.5, 1)), draw(st.sampled_from("0O8B1I4X"))
        doubts[at] = {other: 1 - probability, text[at]: probability}
    return read(text, doubts)


moments = st.sampled_from([None, None, NOW - TICK, NOW + TICK])
registries = st.lists(
    st.builds(
        registration,
        plate=st.sampled_from(["AB0123", "ABO123", "A80123"]),
        permit=st.sampled_from([None, "staff", "visitor"]),
        blocked=st.sampled_from([False, False, True]),
        valid_from=moments,
        valid_until=moments,
    ),
    min_size=1,
    unique_by=lambda each: each.plate,
)
sightings = st.builds(
    analysis,
    reads(),
    st.sampled_from([["staff"], ["staff"], ["resident"], []]),
    appearance=st.sampled_from([None, appearance(Audi_A4=0.9), appearance(VW_Golf=0.9)]),
)


@given(sightings, registries)
def test_allow_always_rests_on_one_valid_registration_and_all_that_it_names(seen, registry):
    result = verdict(seen, *registry)
    assert (result.outcome == "allow") == (result.reasons == [])
    if result.outcome == "allow":
        (entry,) = [each for each in registry if each.plate == result.registration]
        assert seen.plate.candidates[folded(entry.plate)] >= 0.13
        assert not entry.blocked and (entry.valid_from or NOW) <= NOW <= (entry.valid_until or NOW)
        assert entry.permit in {None, *(permit.design for permit in seen.permits)}
        assert seen.appearance != appearance(VW_Golf=0.9)


@given(sightings, registries, st.sampled_from(Model))
def test_a_silent_model_always_means_review(seen, registry, model):
    result = verdict(seen.model_copy(update={"unanswered": [model]}), *registry)
    assert (result.outcome, result.reasons[0]) == ("review", "model_unavailable")
