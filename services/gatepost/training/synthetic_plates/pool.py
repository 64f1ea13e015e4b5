"""A changing stock of synthetic plates, and the pasting of one into a picture."""

import random
from dataclasses import replace

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.training.synthetic_plates.plates import PlateFactory, SyntheticPlate
from gatepost.vision.picture import Pixels, resized
from gatepost.vision.quads import Quad, quad_of, sides

STOCK = 3000
"""How many plates are kept. Chosen by judgement."""
FRESH_SHARE = 0.4
"""The share of plates that are new. Drawing one takes longer than mounting it, so each is used two or three times."""


class PlatePool:
    """Hands out synthetic plates, some new and some used before."""

    def __init__(self, factory: PlateFactory) -> None:
        self._factory = factory
        self._stock: list[SyntheticPlate] = []

    def draw(self, rng: random.Random) -> SyntheticPlate:
        """Its characters' boxes are in shares of the plate."""
        if len(self._stock) == STOCK:
            if rng.random() > FRESH_SHARE:
                return rng.choice(self._stock)
            del self._stock[rng.randrange(STOCK)]
        plate = self._factory.draw(rng)
        self._stock.append(replace(plate, characters=plate.characters / (plate.pixels.shape[::-1] * 2)))
        return self._stock[-1]


def pasted(image: Pixels, flat: Pixels, quad: Quad, rng: random.Random, dimmed: bool = True) -> None:
    """Draws the flat plate between the quad's corners, with a soft edge and perhaps in shade."""
    width, height = (max(2, round(1.3 * side)) for side in sides(quad))
    flat = resized(flat, (min(width, flat.shape[1]), min(height, flat.shape[0])))
    if dimmed:
        flat = np.asarray(cv2.convertScaleAbs(flat, alpha=rng.uniform(0.35, 1), beta=rng.uniform(0, 45)), np.uint8)
    pose = cv2.getPerspectiveTransform(quad_of(Box(0, 0, *flat.shape[::-1])) - 0.5, quad - 0.5)
    plate, cover = (cv2.warpPerspective(each, pose, image.shape[::-1]) for each in (flat, np.full_like(flat, 255)))
    cv2.add(cv2.multiply(image, 255 - cover, scale=1 / 255), plate, image)
