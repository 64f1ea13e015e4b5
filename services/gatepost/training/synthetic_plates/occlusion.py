"""Things that hide part of a plate: the picture's edge, a post, the barrier's arm."""

import random

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, clouds
from gatepost.vision.picture import GREY, Pixels
from gatepost.vision.quads import UNIT, Quad, projected

FAR = 6
"""In plate widths or heights: beyond any crop."""
TEXT_AREA = np.array([[0.08, 0.2, 0.95, 0.8]], np.float32)
"""Where the characters of a real plate are taken to be, in shares of it."""


def obstacle(rng: random.Random, characters: np.ndarray | None) -> tuple[Box, bool | None]:
    """What an obstacle covers, in shares of the plate, and whether the plate is still whole (None if that is unclear).

    `characters` holds each character's box in shares of the plate. Without it, only a deep cut counts as one.
    """
    kind, near = rng.random(), rng.random() < 0.3
    if characters is not None and characters[-1, 1] > characters[0, 3] - 0.05 and rng.random() < 0.55:
        # One row of two looks like a whole plate, and only what stands against it gives it away.
        between = float(characters[-1, 1] + characters[0, 3]) / 2 + rng.uniform(-0.06, 0.06)
        reach = rng.choice([FAR, rng.uniform(0.5, 1.2)])
        return Box(-FAR, between, FAR, between + reach) if near or kind < 0.4 else Box(
            -FAR, between - reach, FAR, between
        ), False
    if kind < 0.6:  # Over one end, or just clear of it.
        start = rng.uniform(1.03, 1.25) if near else rng.uniform(0.5, 0.95)
        end = rng.choice([FAR, max(1.02, start + rng.uniform(0.15, 0.7))])
        covered = Box(start, -FAR, end, FAR) if rng.random() < 0.6 else Box(1 - end, -FAR, 1 - start, FAR)
    elif kind < 0.73:
        start = rng.uniform(0.15, 0.7)
        covered = Box(start, -FAR, start + rng.uniform(0.1, 0.28), FAR)
    else:  # Along the top or the bottom.
        near = rng.random() < 0.5
        start = rng.uniform(1.1, 1.6) if near else rng.uniform(0.42, 0.62)
        end = rng.choice([FAR, max(1.02, start + rng.uniform(0.4, 1.3))])
        covered = Box(-FAR, start, FAR, end) if rng.random() < 0.6 else Box(-FAR, 1 - end, FAR, 1 - start)
    boxes = [Box(*each) for each in (TEXT_AREA if characters is None else characters).tolist()]
    hidden = max(box.intersection(covered).area / box.area for box in boxes)
    if hidden > (0.12 if characters is None else 0.45):
        return covered, False
    return covered, True if near and not hidden else None


def covered_up(image: Pixels, plate: Quad, covered: Box, texture: Pixels, rng: random.Random) -> Pixels:
    """The image with an obstacle drawn over that part of the plate. `texture` is any picture of the same size."""
    height, width = image.shape
    # An affine map, since a perspective one would fold the far corners over.
    pose = np.vstack([np.linalg.lstsq(np.c_[UNIT, np.ones(4)], plate, rcond=None)[0].T, (0, 0, 1)])
    outline = np.array([covered[:2], (covered.x1, covered.y0), covered[2:], (covered.x0, covered.y1)])
    upright = covered.y0 == -FAR == -covered.y1
    along = 1 if upright else 0
    outline[:, 1 - along] += (outline[:, along] - 0.5) * rng.gauss(0, 0.025 if upright else 0.08)
    mask = cv2.fillConvexPoly(np.zeros_like(image), projected(outline, pose).round().astype(np.int32), 255)
    kind, level = rng.random(), rng.choice([rng.uniform(0, 255), rng.uniform(170, 255), rng.uniform(0, 70)])
    surface: np.ndarray
    if kind < 0.25:
        surface = np.full_like(image, GREY[0] if kind < 0.15 else level)
    elif kind < 0.55:
        surface = as_pixels(level + (clouds(rng, height, width, rng.randint(2, 12)) - 0.5) * rng.uniform(5, 90))
    elif kind < 0.75:
        y, x = np.ogrid[:height, :width]
        run = (y + x * rng.choice([0, 1, -1])) if upright else (x + y * rng.choice([0, 1, -1]))
        surface = np.where((run + rng.randrange(99)) // rng.randint(10, 70) % 2, level, rng.uniform(20, 240))
    else:
        surface = texture
    return np.asarray(np.where(mask > 0, surface, image), np.uint8)
