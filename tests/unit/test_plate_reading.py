"""From the reader's columns to texts, and from corners to a straight crop."""

import math
import random
import re
from collections import Counter
from itertools import groupby, product

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatepost.domain.geometry import Box
from gatepost.training.synthetic_plates.occlusion import obstacle
from gatepost.training.synthetic_plates.plates import PlateFactory
from gatepost.vision.ctc import beam_search
from gatepost.vision.labels import ALPHABET
from gatepost.vision.plates import CLASSES, readings_of
from gatepost.vision.quads import projected, quad_of, straightened

SYMBOLS = " " + ALPHABET


def output(upper, lower):
    logits = np.zeros((len(lower), 2, CLASSES), np.float32)
    for row, columns in enumerate((upper.ljust(len(lower)), lower)):
        logits[range(len(lower)), row, [SYMBOLS.index(each) for each in columns]] = 20
    return logits.reshape(len(lower), -1)


@pytest.mark.parametrize(
    ("rows", "texts"), [(["", "AA A11"], ["AA1"]), (["    A1", "1 2 2 "], ["A1122"]), (["", "  "], []), (["", "A"], [])]
)
def test_ctc_merges_runs_and_reads_the_upper_row_first(rows, texts):
    assert list(readings_of(output(*rows)[None])) == texts


@pytest.mark.parametrize("other", ["AB13", "AB1 "])
def test_framings_that_disagree_are_not_sure(other):
    readings = readings_of(np.stack([output("", text) for text in ("AB12", "AB12", other)]))
    assert readings == pytest.approx({"AB12": 2 / 3, other.strip(): 1 / 3}, abs=1e-3)


@given(st.integers(0, 10**6))
def test_a_texts_probability_is_the_sum_over_its_alignments(seed):
    columns = np.zeros((5, CLASSES), np.float32)
    columns[:, :3] = np.random.default_rng(seed).dirichlet([0.5] * 3, 5)
    exact = Counter()
    for path in product(range(3), repeat=5):
        text = "".join(SYMBOLS[each] for each, _ in groupby(path) if each)
        exact[text] += math.prod(columns[at, each] for at, each in enumerate(path))
    found = beam_search(columns)
    assert all(found.get(text, 0) == pytest.approx(probability, abs=3e-3) for text, probability in exact.items())


def test_an_illegible_plates_texts_are_not_followed():
    assert beam_search(np.full((3, CLASSES), 1 / CLASSES, np.float32)) == {}


@pytest.mark.parametrize("scale", [0.7, 4])
@pytest.mark.parametrize("degrees", [-25, 0, 20])
def test_a_turned_plate_is_straightened(degrees, scale):
    flat = cv2.resize(PlateFactory(None).draw(random.Random(1)).pixels, (128, 48), interpolation=cv2.INTER_AREA)
    pose = np.vstack(
        [cv2.getRotationMatrix2D((0, 0), degrees, scale) + np.array([(0, 0, 150), (0, 0, 250)]), (0, 0, 1)]
    )
    quad = projected(quad_of(Box(0, 0, 128, 48)) - 0.5, pose) + 0.5
    crop = straightened(cv2.warpPerspective(flat, pose, (800, 700)), quad, (128, 48))
    assert np.corrcoef(crop[2:-2, 2:-2].ravel(), flat[2:-2, 2:-2].ravel())[0, 1] > 0.93


@given(st.integers(0, 10**6))
def test_a_synthetic_plate_has_a_box_for_each_character_and_is_whole_only_if_none_is_hidden(seed):
    rng = random.Random(seed)
    plate = PlateFactory(None).draw(rng)
    boxes = plate.characters / (plate.pixels.shape[::-1] * 2)
    assert re.fullmatch("[A-Z0-9]+(/[A-Z0-9]+)?", plate.text) and len(boxes) == len(plate.text.replace("/", ""))
    covered, whole = obstacle(rng, boxes)
    assert not (whole and any(Box(*box).intersection(covered).area for box in boxes))
