"""Draws what is seen through a windshield and is no sticker on it. All shares and sizes are chosen by judgement."""

import random

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.stickers import BLACK, WHITE, random_colour
from gatepost.training.datasets.labelled import Label
from gatepost.training.sticker.glass import rounded_shape, towards
from gatepost.training.sticker.windshields import painted_out
from gatepost.vision.picture import Pixels, bounds

TREE = ((0, 0), (0.25, 0.3), (0.12, 0.3), (0.38, 0.55), (0.2, 0.55), (0.5, 0.8), (0.08, 0.8), (0.08, 0.9), (0.3, 1))
"""The right half of an air freshener's outline, in shares of its box from the top's middle."""


def _paint(pixels: Pixels, shape: np.ndarray, glass: np.ndarray, rng: random.Random) -> None:
    """Fills a shape with a colour as dim as things in a cabin are."""
    colour = np.array(rng.choice([BLACK, BLACK, WHITE, random_colour(rng), random_colour(rng)])) * rng.uniform(0.3, 1)
    cover = cv2.GaussianBlur(cv2.bitwise_and(shape, glass), (0, 0), rng.uniform(0.5, 1.2))
    towards(pixels, colour, cover * np.float32(rng.uniform(0.25, 0.9) / 255))


def hang_from_mirror(pixels: Pixels, glass: np.ndarray, box: Box, rng: random.Random) -> None:
    """Draws an air freshener or a trinket on a string, below the mirror."""
    shape, x, top = np.zeros_like(glass), rng.gauss(0.5, 0.04), rng.uniform(0.28, 0.5)
    half, tall = rng.uniform(0.015, 0.035), rng.uniform(0.12, 0.35)
    thing = box.part(Box(x - half, top, x + half, top + tall))
    if rng.random() < 0.5:
        outline = np.array([*TREE, *((-across, down) for across, down in reversed(TREE))])
        corners = outline * (thing.width, thing.height) + (thing.centre[0], thing.y0)
        cv2.fillPoly(shape, [corners.round().astype(np.int32)], 255, cv2.LINE_AA)
    else:
        rounded_shape(shape, thing, 255, rng.uniform(0.4, 1.8))
    string = box.part(Box(x, 0.2, x, top)).rounded()
    cv2.line(shape, string[:2], string[2:], 255, rng.choice([1, 1, 2]), cv2.LINE_AA)
    _paint(pixels, shape, glass, rng)


def mount_mirror(pixels: Pixels, glass: np.ndarray, box: Box, rng: random.Random) -> None:
    """Draws the back of a mirror, with the pad that holds it to the glass."""
    x, y = rng.gauss(0.5, 0.025), rng.uniform(0.16, 0.32)
    mirror = Box.around(x, y, rng.uniform(0.12, 0.2), rng.uniform(0.11, 0.2))
    pad = Box.around(x, y - rng.uniform(0.03, 0.14), rng.uniform(0.02, 0.07), rng.uniform(0.06, 0.18))
    for part in (mirror, pad):
        rounded_shape(shape := np.zeros_like(glass), box.part(part), 255, rng.uniform(0.25, 0.7))
        cover = cv2.blur(cv2.bitwise_and(shape, glass), (3, 3)) * np.float32(rng.uniform(0.15, 0.7) / 255)
        towards(pixels, np.full(3, rng.choice([15, 15, rng.uniform(15, 150)])), cover)


def lock_wheel(pixels: Pixels, glass: np.ndarray, box: Box, rng: random.Random) -> None:
    """Draws a steering lock, or something else that sticks up from behind the dashboard."""
    x, y = rng.choice([0.27, 0.73]) + rng.gauss(0, 0.05), rng.uniform(0.75, 0.95)
    ends = box.part(Box(x, y, x + rng.gauss(0, 0.07), y - rng.uniform(0.05, 0.3))).rounded()
    thickness = max(1, round(box.width * rng.uniform(0.012, 0.035)))
    _paint(pixels, cv2.line(np.zeros_like(glass), ends[:2], ends[2:], 255, thickness, cv2.LINE_AA), glass, rng)


def smudge(pixels: Pixels, place: Box) -> None:
    """Paints out a place where no sticker was, so that the marks of painting out say nothing."""
    x0, y0, x1, y1 = place.grown(0.6, 0.6).intersection(bounds(pixels)).rounded()
    if x1 > x0 and y1 > y0:
        hole = Box(place.x0 - x0, place.y0 - y0, place.x1 - x0, place.y1 - y0)
        pixels[y0:y1, x0:x1] = painted_out(np.ascontiguousarray(pixels[y0:y1, x0:x1]), [Label("sticker", hole)])
