"""Which registration a read is, and how several reads add up."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.analyses import BOX, analysis, read

from gatepost.domain.analysis import PlateRead
from gatepost.domain.plate_keys import folded
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.plate import density, depends_on_density, match_plate, neighbours
from gatepost.domain.rules.plate_camera import sees_plates_alone, with_arrival
from gatepost.domain.rules.policy import judge
from gatepost.domain.rules.site import Gate
from gatepost.domain.rules.votes import voted


def context(*plates, blocked=(), **fields):
    registry = {plate: Registration(plate=plate, blocked=plate in blocked) for plate in (*plates, *blocked)}
    return PolicyContext(
        datetime.fromisoformat("2027-03-10"), registry, EnrolledClasses(frozenset({"staff"})), **fields
    )


def either(**readings):
    return PlateRead.of(readings, BOX)


def matched(plate, *registered, **fields):
    match = match_plate(plate, context(*registered, **fields))
    return match.registration.plate if match.registration else match.check.reason


def test_a_reads_text_is_the_likeliest_with_its_o_and_zero_counted_together():
    plate = either(AB0123=0.32, ABO123=0.28, ABD123=0.4)
    assert (plate.text, plate.score) == ("AB0123", 0.6)


def test_a_registration_must_lead_its_rivals_by_far():
    assert matched(either(AB123=0.7, AB128=0.2), "AB123", "AB128") == "plate_ambiguous"
    assert matched(either(AB123=0.7, AB128=0.05), "AB123", "AB128") == "AB123"


@pytest.mark.parametrize(
    ("readings", "result"),
    [
        ({"AB0123": 0.97, "ABO123": 0.02}, "AB0123"),
        ({"AB0123": 0.02, "ABO123": 0.97}, "ABO123"),
        ({"AB0123": 0.7, "ABO123": 0.29}, "plate_ambiguous"),
        ({"ABOI23": 0.99}, "plate_ambiguous"),
    ],
)
def test_o_and_zero_are_told_apart_where_two_registrations_differ_only_so(readings, result):
    assert matched(either(**readings), "AB0123", "ABO123") == result


def test_a_denser_registry_asks_for_more_but_always_takes_a_clear_read():
    def admitted(probability, registrations, registered_neighbours):
        crowding = density(registrations, "ABC123", registered_neighbours)
        return matched(either(ABC123=probability), "ABC123", density=crowding) == "ABC123"

    assert admitted(0.25, 1000, 0) and not admitted(0.25, 100_000, 0) and admitted(0.6, 100_000, 0)
    assert not admitted(0.9, 1000, 27) and admitted(0.98, 10**6, 90)


@given(st.floats(0.001, 1), st.floats(0, 1))
def test_the_density_need_not_be_looked_up_where_it_changes_nothing(probability, crowding):
    plate = either(ABC123=probability)
    if not depends_on_density(plate.candidates["ABC123"]):
        assert matched(plate, "ABC123", density=crowding) == matched(plate, "ABC123")


def test_neighbours_keep_each_characters_kind():
    assert len(neighbours("A7")) == 25 + 9 and {"B7", "A0"} < set(neighbours("A7")) and "AB" not in neighbours("A7")


@pytest.mark.parametrize("evidence", ["all", "permit", "plate"])
@pytest.mark.parametrize("probability", [0.84, 0.3, 0.03])
def test_a_plate_that_may_be_blocked_is_held_with_an_alert(evidence, probability):
    seen = analysis(either(XK7734=probability, XK7784=0.99 - probability))
    verdict = judge(seen, context("XK7784", blocked=["XK7734"], gate=Gate(evidence=evidence)))
    assert (verdict.outcome, verdict.reasons[0], verdict.alerts) == ("review", "may_be_blocked", ["blocked"])


@pytest.mark.parametrize("plate", ["AB0123", "XY9876"])
def test_a_camera_holds_a_plate_without_a_vehicle(plate):
    verdict = judge(analysis(plate, vehicle=None), context("AB0123", plate_camera=False))
    assert (verdict.outcome, verdict.reasons) == ("review", ["plate_without_vehicle"])


def test_frames_that_doubt_different_characters_add_up():
    frames = [
        either(AB123=0.1, RB123=0.5, HB123=0.39),
        either(AB123=0.1, AB128=0.5, AB129=0.39),
        either(AB123=0.1, AB723=0.5, A8123=0.39),
    ]
    assert {matched(each, "AB123") for each in frames} == {"plate_uncertain"}
    assert matched(voted(frames), "AB123") == "AB123" and voted(frames).score > 0.9


@given(st.floats(0.01, 0.45), st.integers(2, 10))
def test_repeating_a_read_never_helps_its_less_likely_text(probability, times):
    plate = either(AB123=probability, AB128=1 - probability)
    assert voted([plate] * times).candidates.get("AB123", 0) <= probability + 1e-3


def test_two_sure_reads_that_disagree_admit_neither_until_one_is_outvoted():
    ours, other = read("AB0123"), read("AB0124")
    assert [matched(voted([other, *[ours] * times]), "AB0123") for times in (1, 2, 3)] == [
        "plate_uncertain",
        "plate_uncertain",
        "AB0123",
    ]


def test_cut_reads_count_for_nothing_beside_a_whole_one():
    cut = read("AB012", cut=True)
    assert voted([cut] * 5).cut and voted([cut, read("AB0123"), cut, cut]) == read("AB0123")


texts = st.text("AB0O18", min_size=2, max_size=3)
reads = st.dictionaries(texts, st.floats(0.01, 1), min_size=1, max_size=5).map(
    lambda weights: either(**{text: each / max(1, sum(weights.values())) for text, each in weights.items()})
)


@given(st.lists(reads, min_size=1, max_size=5), st.randoms())
def test_a_vote_is_a_distribution_over_what_was_read_in_any_order(frames, rng):
    vote, shuffled = voted(frames), voted(rng.sample(frames, len(frames)))
    assert sum(vote.readings.values()) <= 1.002 and vote.score == pytest.approx(shuffled.score, abs=0.003)
    assert folded(vote.text) in {text for frame in frames for text in frame.candidates}


def test_a_camera_is_learned_to_see_plates_alone_in_each_light_from_many_vehicles():
    arrivals = []
    for _ in range(30):
        arrivals = with_arrival(arrivals, "AB0123", greyscale=True, lone=True)
    assert not sees_plates_alone(arrivals, greyscale=True)
    for number in range(10):
        arrivals = with_arrival(arrivals, f"CD{number}", greyscale=True, lone=True)
        arrivals = with_arrival(arrivals, f"CD{number}", greyscale=False, lone=False)
    assert sees_plates_alone(arrivals, greyscale=True) and not sees_plates_alone(arrivals, greyscale=False)
