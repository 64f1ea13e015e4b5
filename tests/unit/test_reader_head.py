"""Fitting a site's correction to the plate reader, and deciding whether it goes live."""

import asyncio
from collections import Counter
from datetime import date
from uuid import UUID

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatepost.domain.plate_keys import folded
from gatepost.domain.rules.plate_labels import PlateLabel
from gatepost.enrolment.plates.alignment import align
from gatepost.enrolment.plates.head import fit_reader_head
from gatepost.enrolment.plates.traffic import MAX_PER_VEHICLE, Comparison, PlateResult, Score, score, split
from gatepost.enrolment.plates.views import Viewed
from gatepost.inference.runtime import Model
from gatepost.vision.heads import Head
from gatepost.vision.labels import ALPHABET
from gatepost.vision.plates import CLASSES, readings_of
from gatepost.vision.reader_head import WithReaderHead


def output(lower, upper="", dirty=None, seed=0):
    """A reader's output, whose features are the class in each column, whether it is dirty, and noise."""
    classes = np.zeros((32, 2), int)
    for row, text in enumerate((upper, lower)):
        classes[2 : 2 + 4 * len(text) : 4, row] = [1 + ALPHABET.index(each) for each in text]
    shown, dirt = np.eye(CLASSES)[classes].reshape(32, -1), np.zeros((32, 1))
    if dirty is not None:
        dirt[2 + 4 * dirty] = 1
    noise = np.random.default_rng(seed).normal(0, 0.05, (32, 2 * CLASSES + 1))
    return np.hstack([12 * shown, np.zeros((32, 1)), np.hstack([shown, dirt]) + noise]).astype(np.float32)


def plate(text, read_as=None, dirty=None, seed=0):
    return Viewed(text, None, np.stack([output(read_as or text, dirty=dirty, seed=seed + view) for view in range(4)]))


@settings(max_examples=25)
@given(st.text("AB0O1", max_size=3), st.text("AB0O1", min_size=2, max_size=5), st.integers(0, 99))
def test_an_alignment_agrees_with_the_beam_search(upper, lower, seed):
    outputs = output(lower, upper)
    outputs[2::4, : 2 * CLASSES] += np.random.default_rng(seed).normal(0, 1.5, (8, 2 * CLASSES))
    found, readings = align(outputs, upper + lower), readings_of(outputs[None])
    alike = sum(probability for text, probability in readings.items() if folded(text) == folded(upper + lower))
    assert found.probability == pytest.approx(alike, abs=0.02)
    assert found.targets.sum(-1) == pytest.approx(1, abs=1e-4)
    places = [(row, 2 + 4 * at) for row, text in enumerate((upper, lower)) for at in range(len(text))]
    assert [(row, round(column)) for row, column in found.places] == places


def test_a_head_learns_a_dirty_character_and_leaves_the_clean_one_alone():
    clean = [plate(text, seed=10 * at) for at, text in enumerate(["AB128", "88K7", "X8Y38"] * 3)]
    # As many views as two misread crops get.
    head = fit_reader_head("", [plate("AB123", "AB128", dirty=4, seed=seed) for seed in range(200, 280, 10)], clean)
    regular, stranger = plate("AB123", "AB128", dirty=4, seed=400), plate("AB128", seed=500)
    assert [score([regular], each)[:2] for each in (None, head)] == [(0, 1), (1, 0)]
    assert stranger.read(head).text == "AB128" and stranger.read(head).is_sure


def test_a_head_changes_next_to_nothing_where_nothing_was_misread():
    head = fit_reader_head("", [plate("AB123")], [plate("K0L77")])
    other = plate("Z8C99", seed=9)
    assert other.read(head).readings == pytest.approx(other.read().readings, abs=0.01)


@pytest.mark.parametrize(("answered", "changed"), [("2", True), ("3", False)])
def test_a_head_is_applied_only_to_the_version_that_it_fits(answered, changed):
    class Reader:
        async def run(self, model, images):
            return output("AB12")[None]

    head = Head("", [], np.zeros((2 * CLASSES, 2 * CLASSES + 1), np.float32), np.ones(2 * CLASSES, np.float32))
    runner = WithReaderHead(Reader(), {Model.PLATE_READER: answered}, head, "2")
    assert (asyncio.run(runner.run(Model.PLATE_READER, None)) != output("AB12")).any() == changed


def label(text, day, corrected=False, score=1):
    return PlateLabel(UUID(int=0), text, date(2027, 1, day), corrected, score)


@given(
    st.lists(st.builds(label, st.sampled_from("ABC"), st.integers(1, 12), st.booleans(), st.floats(0, 1)), max_size=60)
)
def test_no_vehicles_day_is_both_learned_from_and_held_back(labels):
    learned, held_back = split(labels)
    assert not {(each.text, each.day) for each in learned} & {(each.text, each.day) for each in held_back}
    assert {each.text for each in held_back} == {each.text for each in labels}
    assert max(Counter(each.text for each in learned).values(), default=0) <= MAX_PER_VEHICLE


def test_one_correction_is_learned_from_and_the_next_checks_it_however_many_good_days_follow():
    first, second = label("A", 1, True, 0), label("A", 2, True, 0)
    learned, held_back = split([*(label("A", day) for day in range(3, 20)), first, second])
    assert (learned[0], held_back) == (first, [second])


@pytest.mark.parametrize(
    ("seen", "unseen", "strangers", "adopted"),
    [
        ((10, 1, 5), (9, 1, 5), (9, 1, 5), True),
        ((9, 1, 2), (9, 1, 5), (9, 1, 5), True),
        ((9, 1, 4.8), (9, 1, 5), (9, 1, 5), False),
        ((8, 0, 1), (9, 1, 1), (9, 1, 5), False),
        ((10, 0, 1), (9, 2, 5), (9, 1, 5), False),
        ((10, 0, 1), (9, 1, 5), (9, 2, 5), False),
    ],
    ids=["more right", "clearly surer", "hardly surer", "fewer right", "bends other plates", "bends a near miss"],
)
def test_a_head_goes_live_only_if_it_is_better_and_misreads_no_more(seen, unseen, strangers, adopted):
    groups = (Comparison(10, Score(9, 1, 5), Score(*after)) for after in (seen, unseen, strangers))
    assert PlateResult(None, 1, *groups).adopted == adopted
