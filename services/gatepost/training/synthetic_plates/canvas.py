"""The surface that a plate is drawn on."""

import random
from pathlib import Path

import cv2
import numpy as np

from gatepost.vision.picture import Pixels, resized

Edges = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Canvas:
    """A blank plate. Its methods take boxes as shares of the plate's width and height."""

    def __init__(
        self, rng: random.Random, width: int, height: int, paper: int, paint: int, caption_fonts: tuple[Path, ...]
    ) -> None:
        self.caption_fonts = caption_fonts
        self.rng, self.width, self.height, self.paper, self.paint = rng, width, height, paper, paint
        self.pixels: Pixels = np.full((height, width), paper, np.uint8)
        self.above, self.below = 0.0, 1.0
        """Where the characters begin and end, as shares of the height."""

    def tone(self, least: float, most: float) -> int:
        """A grey between the paper (0) and the paint (1)."""
        return round(self.paper + (self.paint - self.paper) * self.rng.uniform(least, most))

    def region(self, box: Edges) -> Pixels:
        left, top, right, bottom = (max(0.0, edge) for edge in box)
        return self.pixels[
            round(top * self.height) : round(bottom * self.height), round(left * self.width) : round(right * self.width)
        ]

    def fill(self, box: Edges, grey: int) -> None:
        self.region(box)[:] = grey

    def stamp(self, mark: Pixels, box: Edges, grey: int) -> None:
        place = self.region(box)
        if place.size:
            blend(place, resized(mark, (place.shape[1], place.shape[0])), grey)

    def point(self, x: float, y: float) -> tuple[int, int]:
        return round(x * (self.width - 1)), round(y * (self.height - 1))


def blend(pixels: Pixels, coverage: Pixels, grey: int) -> None:
    """Paints the grey over the pixels, in place."""
    kept = cv2.multiply(pixels, ~coverage, scale=1 / 255)
    pixels[:] = cv2.addWeighted(kept, 1, coverage, grey / 255, 0)
