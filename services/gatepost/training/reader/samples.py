"""Straightened plate crops as the locator would give them, from real and synthetic plates."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, clouds, degraded, noise_source, relit
from gatepost.training.datasets.plates import CUT, PlatePhoto, RealPlate
from gatepost.training.synthetic_plates.occlusion import covered_up, obstacle
from gatepost.training.synthetic_plates.plates import SyntheticPlate
from gatepost.training.synthetic_plates.pool import PlatePool, pasted
from gatepost.vision.picture import GREY, Pixels, bounds, crop, resized
from gatepost.vision.quads import Quad, box_of, part_of, quad_of, sides
from gatepost.vision.views import PLATE

REAL_SHARE = 0.24
"""The share of crops that show a real plate. All shares are chosen by judgement."""
NO_PLATE_SHARE = 0.015
"""The share of crops that show only scenery."""
OCCLUDED_SHARE = 0.13
"""The share of plates that have something standing over or beside them."""
CLIPPED_SHARE = 0.015
"""The share of crops that leave out an end or a row of their plate, as a wrong quad would."""
PATCH_WIDTH = 220
"""The greatest width, in pixels, at which a real plate is kept with its surroundings."""
_GRID = np.stack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in PLATE.size)), -1)
Straighten = Callable[[Pixels, Quad], Quad]


@dataclass(frozen=True)
class Sample:
    """One training crop. `whole` is None where it is unclear whether a character is hidden."""

    pixels: Pixels
    text: str | None
    """With "/" between two rows. None if the crop does not show all of it."""
    whole: bool | None


@dataclass(frozen=True)
class Patch:
    """A real plate in its surroundings."""

    grey: Pixels
    quad: Quad
    text: str


def patch_of(photo: PlatePhoto, plate: RealPlate, straighten: Straighten) -> Patch:
    quad = straighten(photo.grey, plate.quad)
    window = Box(*box_of(quad).grown(0.25, 0.6).rounded())
    scale = min(1, PATCH_WIDTH / window.width)
    size = max(1, round(window.width * scale)), max(1, round(window.height * scale))
    moved = (quad - window[:2]) * np.divide(size, (window.width, window.height))
    return Patch(crop(photo.grey, window, size), np.asarray(moved, np.float32), plate.text or "")


class ReaderSamples:
    """An endless source of training crops."""

    def __init__(self, photos: list[PlatePhoto], pool: PlatePool, straighten: Straighten) -> None:
        plates = [(photo, plate) for photo in photos for plate in photo.plates if plate.text]
        repeats = Counter(plate.text for _, plate in plates if plate.text != CUT)
        self._real = [patch_of(photo, plate, straighten) for photo, plate in plates]
        weights = [photo.weight**1.5 / max(1, repeats[plate.text]) ** 0.5 for photo, plate in plates]
        self._cumulative = np.cumsum(weights).tolist()
        self._pool, self._scenes = pool, [photo.grey for photo in photos]

    def draw(self, rng: random.Random) -> Sample:
        kind = rng.random()
        if kind < NO_PLATE_SHARE:
            return Sample(_photographed(self._scenery(rng), 4, 0, rng), "", None)
        source: Patch | SyntheticPlate
        if kind < NO_PLATE_SHARE + REAL_SHARE:
            (source,) = rng.choices(self._real, cum_weights=self._cumulative)
            characters, (width, height) = None, sides(source.quad)
        else:
            source = self._pool.draw(rng)
            characters, (height, width) = source.characters, source.pixels.shape
        placed, covered = _placed(rng), None
        whole: bool | None = source.text != CUT
        if rng.random() < CLIPPED_SHARE:
            placed, whole = _clipped(placed, rng), False
        elif whole and rng.random() < OCCLUDED_SHARE:
            covered, whole = obstacle(rng, characters)
            placed = _framed_without(placed, covered, rng)
        pixels = self._mounted(source, placed, rng)
        if covered:
            pixels = covered_up(pixels, placed, covered, self._scenery(rng), rng)
        # A small real plate has lost enough already.
        longest = max(map(len, source.text.split("/"))) if width > 75 else 0
        return Sample(_photographed(pixels, width / height, longest, rng), source.text if whole else None, whole)

    def _mounted(self, source: Patch | SyntheticPlate, placed: Quad, rng: random.Random) -> Pixels:
        """A crop with the plate between these corners."""
        if isinstance(source, Patch):
            pose = cv2.getPerspectiveTransform(source.quad - 0.5, placed - 0.5)
            pixels = np.asarray(cv2.warpPerspective(source.grey, pose, PLATE.size, borderValue=GREY), np.uint8)
            return 255 - pixels if rng.random() < 0.12 else pixels
        pixels = self._scenery(rng)
        if rng.random() < 0.6:
            pixels = as_pixels(pixels * 0.25 + rng.uniform(0, 190))
        pasted(pixels, source.pixels, placed, rng, dimmed=rng.random() < 0.5)
        return _reshaped(pixels, rng)

    def _scenery(self, rng: random.Random) -> Pixels:
        scene, x, y = rng.choice(self._scenes), rng.uniform(0, 0.85), rng.uniform(0, 0.9)
        return crop(scene, bounds(scene).part(Box(x, y, x + 0.15, y + 0.1)), PLATE.size)


def _placed(rng: random.Random) -> Quad:
    """Where the plate's corners lie in the crop: about at the view's margins, as the locator is only roughly right."""
    spread, (width, height) = rng.choice([0.6, 1, 1, 1.7]), PLATE.size
    left, right = (max(-0.015, rng.gauss(0.05, 0.025 * spread)) * width for _ in "ab")
    top, bottom = (min(0.24, max(-0.05, rng.gauss(0.08, 0.05 * spread))) * height for _ in "ab")
    lean, slope = rng.gauss(0, 2.2 * spread), rng.gauss(0, 1.5 * spread)
    errors = [(lean, -slope), (lean, slope), (-lean, slope), (-lean, -slope)]
    quad = quad_of(Box(left, top, width - right, height - bottom)) + errors
    return np.asarray(quad + [(rng.gauss(0, spread), rng.gauss(0, spread)) for _ in range(4)], np.float32)


def _framed_without(placed: Quad, covered: Box, rng: random.Random) -> Quad:
    """Where an end or a row is hidden, the locator frames the visible part, or a little more."""
    more = rng.uniform(0, 0.2)
    if covered.x0 > 0 and covered.x1 > 1:
        return part_of(placed, Box(0, 0, 1 / min(1, covered.x0 + more), 1))
    if covered.x1 < 1 and covered.x0 < 0:
        return part_of(placed, Box(1 - 1 / min(1, 1 - covered.x1 + more), 0, 1, 1))
    if 0 < covered.y0 < 1:
        return part_of(placed, Box(0, 0, 1, 1 / min(1, covered.y0 + more)))
    if 0 < covered.y1 < 1:
        return part_of(placed, Box(0, 1 - 1 / min(1, 1 - covered.y1 + more), 1, 1))
    return placed


def _clipped(placed: Quad, rng: random.Random) -> Quad:
    """Moves one side of the plate well out of the crop."""
    corners, axis, reach = rng.choice([([1, 2], 0, 45), ([0, 3], 0, -45), ([2, 3], 1, 42), ([0, 1], 1, -42)])
    moved = placed.copy()
    moved[corners, axis] += reach * rng.uniform(0.85, 1.3)
    return moved


def _reshaped(pixels: Pixels, rng: random.Random) -> Pixels:
    """With its strokes bent, thickened or thinned a little, since no real typeface is quite like a drawn one."""
    result: np.ndarray = pixels
    if rng.random() < 0.5:
        shifts = noise_source(rng).normal(0, rng.uniform(0.3, 0.9), (5, 14, 2)).astype(np.float32)
        places = _GRID + cv2.resize(shifts, PLATE.size, interpolation=cv2.INTER_CUBIC)
        result = cv2.remap(result, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.35:
        spread = rng.choice([cv2.erode, cv2.dilate])(result, np.ones(rng.choice([(1, 3), (3, 1), (3, 3)]), np.uint8))
        result = cv2.addWeighted(spread, share := rng.uniform(0.2, 0.65), result, 1 - share, 0)
    return result


def _photographed(pixels: Pixels, aspect: float, characters: int, rng: random.Random) -> Pixels:
    """In other light and, given the length of its longest row, from as far as that can still be read."""
    width, height = PLATE.size
    if rng.random() < 0.45:
        light = 1 - clouds(rng, height, width, rng.randint(2, 6)) * rng.uniform(0, 0.5)
        if rng.random() < 0.4:  # The bumper's shadow.
            light[: rng.randint(height // 6, height * 3 // 5)] *= rng.uniform(0.35, 0.8)
        pixels = as_pixels(pixels * light)
    if rng.random() < 0.1:  # A headlamp's glare, or infrared on a reflective plate.
        pixels = as_pixels(pixels * rng.uniform(0.6, 1.3) + clouds(rng, height, width, 3) * rng.uniform(30, 130))
    pixels = relit(pixels, rng)
    if characters and rng.random() < 0.68:
        narrowest = max(34, 5.4 * characters)
        across = narrowest * (width / narrowest) ** rng.random()
        squeezed = across < 75 and rng.random() < 0.55
        down = min(height, max(15, across / aspect * rng.uniform(0.9, 1.3) * (2 if squeezed else 1)))
        small = resized(pixels, (round(across), round(down)))
        pixels = resized(degraded(small, rng, blur=0.7 if across < 85 else 1), PLATE.size)
    else:
        pixels = degraded(pixels, rng, blur=1.5 if characters else 0.8)
    return pixels
