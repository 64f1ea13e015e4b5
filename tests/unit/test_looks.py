"""Portraits, the whitening and windshields' stickers."""

import asyncio
import random

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatepost.domain.analysis import PlateRead
from gatepost.domain.appearances import Glass, Mark, Verification
from gatepost.domain.geometry import Box
from gatepost.domain.rules.windshield import is_in_place, is_other_glass
from gatepost.domain.whitening import Sighting, Whitening, fit_whitening, unit
from gatepost.synthesis.visits import another_portrait
from gatepost.training.mmr.whitening import whitening_of
from gatepost.vision.portrait import portrait_of, portray, share_in_view
from gatepost.vision.quads import quad_of

PLATE = Box(260, 300, 380, 328)
SCENE = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8), (640, 480))


@given(st.floats(-15, 15), st.floats(0.7, 1.2), st.integers(-40, 40))
def test_a_portrait_stays_the_same_when_the_camera_turns_zooms_or_shifts(degrees, zoom, shift):
    move = cv2.getRotationMatrix2D(PLATE.centre, degrees, zoom) + np.array([[0, 0, shift], [0, 0, shift]])
    moved = portrait_of(cv2.warpAffine(SCENE, move, (640, 480)), cv2.transform(quad_of(PLATE)[None], move)[0])
    assert np.abs(moved.astype(int) - portrait_of(SCENE, quad_of(PLATE))).mean() < 2


def test_a_portrait_does_not_show_the_plate():
    other = SCENE.copy()
    other[300:328, 260:380] = 0
    assert (portrait_of(other, quad_of(PLATE)) == portrait_of(SCENE, quad_of(PLATE))).all()
    assert share_in_view(SCENE, quad_of(PLATE)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("pixels", "box"), [(SCENE[:60, :150], Box(15, 16, 135, 44)), (SCENE // 100, PLATE)], ids=["a crop", "black"]
)
def test_there_is_no_portrait_of_a_plate_with_nothing_around_it(pixels, box):
    plate = PlateRead(text="AB0123", score=1, box=box, corners=quad_of(box).astype(int).ravel().tolist())
    assert asyncio.run(portray(None, pixels, plate)) is None


def test_simulated_visits_differ_and_may_lack_colour():
    rng = random.Random(0)
    day, night = (another_portrait(SCENE, quad_of(PLATE), rng, colourless) for colourless in (False, True))
    assert np.ptp(day, axis=2).mean() > 10 and not np.ptp(night, axis=2).any()


def traffic(vehicles, visits, rng):
    """What all share and the light of the day both outweigh what tells vehicles apart."""
    shared, light = rng.normal(0, 3, 64), rng.normal(0, 2, 64)
    own, days = rng.normal(size=(vehicles, 1, 64)), rng.normal(size=(vehicles, visits, 1))
    return shared + own + days * light + rng.normal(0, 0.3, (vehicles, visits, 64))


def sightings(embeddings):
    return [
        Sighting(str(car), day, "north", each) for car, days in enumerate(embeddings) for day, each in enumerate(days)
    ]


def gap(first, second):
    """By how much the least alike return is more alike than the likest two vehicles."""
    alike = unit(first) @ unit(second).T
    return alike.diagonal().min() - alike[~np.eye(len(alike), dtype=bool)].max()


def test_whitenings_tell_apart_vehicles_that_they_were_not_fitted_to():
    known, new = np.split(traffic(70, 5, np.random.default_rng(0)), [60])
    site = Whitening.from_bytes(fit_whitening("a", sightings(known)).to_bytes())
    shipped = whitening_of(known, 32, 0.03)
    assert gap(new[:, 0], new[:, 1]) < 0
    assert gap(*(site.applied(new[:, day], ["north"] * 10) for day in (0, 1))) > 0.1
    assert gap(*(new[:, day] @ shipped[:-1] + shipped[-1] for day in (0, 1))) > 0.1


@pytest.mark.parametrize(("vehicles", "visits"), [(0, 0), (7, 20), (100, 1)])
def test_too_little_traffic_fits_nothing(vehicles, visits):
    assert fit_whitening("a", sightings(traffic(vehicles, visits, np.random.default_rng(0)))) is None


def mark(x, y=0.7, width=0.08, height=0.25, **fields):
    return Mark(place=Box.around(x, y, width, height), **fields)


def glass(*marks, width=300):
    return Glass(width=width, marks=[mark(each) if isinstance(each, float) else each for each in marks])


@pytest.mark.parametrize(
    ("earlier", "now", "other"),
    [
        ([glass(0.1, 0.9)], glass(0.11, 0.88), False),
        ([glass(0.1)] * 3, glass(), False),
        ([glass(0.1)], glass(mark(0.12, 0.5, 0.1, 0.4)), False),
        ([glass(0.1, 0.9)] * 3, Glass(width=300, marks=[], faint=[mark(0.1)]), False),
        ([glass(0.1)] * 3, glass(0.1, 0.5, 0.9), False),
        ([glass()] * 3, glass(0.1, 0.9), False),
        ([glass(0.1, 0.9)], glass(), False),
        ([glass(0.1, 0.9), glass()], glass(0.5), False),
        ([glass(0.1, 0.9)] * 3, glass(0.5, width=160), False),
        ([glass(mark(0.1, colour="#e0c020"))] * 3, glass(mark(0.1, colour="#2060e0")), False),
        ([glass(mark(0.1, permit="staff/2026"))] * 3, glass(mark(0.9, permit="staff/2027")), False),
        ([glass(mark(0.1, permit="staff/2026"))], glass(mark(0.9, permit="staff/2026")), True),
        ([glass(0.1)], glass(0.9), True),
        ([glass(0.1, 0.9)] * 2, glass(), True),
        ([glass(0.1, 0.9)], glass(0.1, 0.5), True),
    ],
)
def test_another_windshield_takes_more_than_one_difference(earlier, now, other):
    assert is_other_glass(now, earlier) == other


@given(st.lists(st.builds(mark, st.floats(0, 1), st.floats(0, 1)), max_size=6), st.integers(1, 8))
def test_a_windshield_is_never_unlike_itself(marks, visits):
    assert not is_other_glass(glass(*marks), [glass(*marks)] * visits)


@pytest.mark.parametrize(
    ("seen", "in_place"),
    [
        (mark(0.19, 0.73, 0.085), True),
        (mark(0.3), False),
        (mark(0.2, width=0.04, height=0.125), False),
        (mark(0.2, width=0.11, height=0.18), False),
        (mark(0.235), False),
    ],
    ids=["there", "elsewhere", "smaller", "another shape", "its neighbour"],
)
def test_a_permit_is_in_place_by_its_place_size_and_shape(seen, in_place):
    verification = Verification(design="staff", edition="", marks=[mark(0.2)], others=[mark(0.26)])
    assert is_in_place(verification, [seen]) == in_place
