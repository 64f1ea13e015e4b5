"""Random framing, shared by the detectors."""

import random
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import degraded, relit
from gatepost.vision.picture import GREY, Pixels, Size, crop, no_larger_than, read_picture

PICTURES_CACHED = 4000
cached_picture = lru_cache(PICTURES_CACHED)(read_picture)


@lru_cache(PICTURES_CACHED)
def reduced_picture(path: Path, side: int) -> tuple[Pixels, float]:
    """A picture shrunk to at most `side` pixels, with the share of its own size that it now has."""
    pixels = read_picture(path)
    reduced = no_larger_than(pixels, side)
    return reduced, reduced.shape[1] / pixels.shape[1]


@dataclass(frozen=True)
class Framing:
    """A window on a picture, perhaps mirrored and turned a little, as an image of `size`."""

    window: Box
    size: Size
    mirrored: bool = False
    degrees: float = 0

    def _turn(self) -> np.ndarray:
        return cv2.getRotationMatrix2D((self.size[0] / 2, self.size[1] / 2), self.degrees, 1)

    def cut(self, pixels: Pixels) -> Pixels:
        image: np.ndarray = crop(pixels, self.window, self.size)
        if self.mirrored:
            image = cv2.flip(image, 1)
        if self.degrees:
            image = cv2.warpAffine(image, self._turn(), self.size, borderValue=GREY)
        return image

    def points(self, points: np.ndarray) -> np.ndarray:
        """Where points of the picture fall in the image."""
        window = Box(*self.window.rounded())
        moved = (points - window[:2]) * (self.size[0] / window.width, self.size[1] / window.height)
        if self.mirrored:
            moved[:, 0] = self.size[0] - moved[:, 0]
        return np.asarray(moved @ self._turn()[:, :2].T + self._turn()[:, 2])

    def box(self, box: Box) -> Box:
        """Where a box of the picture falls in the image."""
        # Halfway between the corners and the middles of the sides: turned corners alone overstate a rounded thing.
        shares = np.array([(x, y) for x in (0, 1) for y in (0.2, 0.8)] + [(x, y) for x in (0.2, 0.8) for y in (0, 1)])
        moved = self.points(shares * (box.width, box.height) + box[:2])
        return Box(*moved.min(0).tolist(), *moved.max(0).tolist())


def restyled(image: Pixels, rng: random.Random, blur: float = 1.0) -> Pixels:
    """The image with other paint, light and camera faults, and now and then in the grey of infrared."""
    probability = rng.random()
    result: np.ndarray = image
    if probability < 0.08:
        result = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    elif probability < 0.35:
        result = np.ascontiguousarray(image[..., rng.sample(range(3), 3)])
    return degraded(relit(result, rng), rng, blur)
