"""The pictures that the sticker detector learns from must match their labels."""

import random

import cv2
import numpy as np
import pytest

from gatepost.domain.geometry import Box
from gatepost.training.loop import batches
from gatepost.training.sticker.glass import see_through
from gatepost.training.sticker.samples import CLUTTER


def rear_window(pixels, glass, box, rng):
    see_through(pixels, glass, box, [np.full((60, 80, 3), 200, np.uint8)], rng)


@pytest.mark.parametrize("add", [rear_window, *(add for add, _ in CLUTTER)])
def test_things_in_the_cabin_stay_behind_the_stickers(add):
    changed = np.zeros((128, 384), bool)
    glass = cv2.rectangle(np.full((128, 384), 255, np.uint8), (170, 30), (290, 110), 0, -1)
    for seed in range(20):
        add(pixels := np.full((128, 384, 3), 90, np.uint8), glass, Box(0, 0, 384, 128), random.Random(seed))
        changed |= (pixels != 90).any(-1)
    assert changed.any() and not changed[36:104, 176:284].any()


def test_workers_draw_the_same_batches_in_the_same_order():
    alone, shared = (list(batches(lambda rng: [rng.random()], range(3, 9), workers)) for workers in (0, 2))
    assert alone == shared == [[random.Random(step).random()] for step in range(3, 9)]
