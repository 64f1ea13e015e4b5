"""Finds plates and their corners, anywhere in a picture or close around a rough box."""

from dataclasses import dataclass

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Model, Runner
from gatepost.vision.picture import Pixels, Size, crop, in_grey
from gatepost.vision.quads import Quad, box_of, sides
from gatepost.vision.views import PLATE_SURROUNDINGS

MIN_SCORE = 0.25
"""The locator's probability below which a place is not worth reading. Chosen by judgement."""
FILL = 0.6
"""How much of the close view a plate takes up, across or down. It is the middle of the range trained on."""
SIDE_STEP = 32
"""The network's coarsest stride in pixels, of which each side must be a multiple."""


@dataclass(frozen=True)
class PlateCandidate:
    """A place that may be a plate."""

    quad: Quad
    score: float
    whole: float
    """The probability that nothing hides a part of it. It means something only in a close view."""

    @property
    def box(self) -> Box:
        return box_of(self.quad)


async def _locate(runtime: Runner, pixels: Pixels, window: Box, size: Size) -> list[PlateCandidate]:
    """The plates in a window that is shown at `size`, the best first."""
    window = Box(*window.rounded())
    rows = (await runtime.run(Model.PLATE_LOCATOR, in_grey(crop(pixels, window, size))[None, ..., None]))[0]
    rows, found = rows[rows[:, 8] >= MIN_SCORE / 2], []
    quads = rows[:, :8].reshape(-1, 4, 2) * np.divide((window.width, window.height), size) + window[:2]
    while len(rows) and rows[0, 8] >= MIN_SCORE:
        # The cells on one plate vote on its corners.
        near = (np.abs(quads.mean(1) - quads[0].mean(0)) <= np.ptp(quads[0], axis=0) / 2).all(1)
        votes = rows[:, 8] ** 2 * near / (rows[near, 8] ** 2).sum()
        quad = np.tensordot(votes, quads, 1).astype(np.float32)
        if min(sides(quad)) >= 2 and cv2.isContourConvex(quad):
            found.append(PlateCandidate(quad, float(rows[0, 8]), float(votes @ rows[:, 9])))
        rows, quads = rows[~near], quads[~near]
    return found


async def search(runtime: Runner, pixels: Pixels, region: Box, longer_side: int) -> list[PlateCandidate]:
    """The plates in a region that is scaled to so many pixels. It finds those from 13 to 130 of them wide."""
    scale = longer_side / max(region.width, region.height)
    width, height = (
        max(smallest, SIDE_STEP * round(side * scale / SIDE_STEP))
        for side, smallest in zip((region.width, region.height), PLATE_SURROUNDINGS.size, strict=True)
    )
    window = Box.around(*region.centre, max(region.width, width / scale), max(region.height, height / scale))
    return await _locate(runtime, pixels, window, (width, height))


async def refine(runtime: Runner, pixels: Pixels, rough: Box) -> PlateCandidate | None:
    """The exact corners of the plate that a rough box is on."""
    width, height = PLATE_SURROUNDINGS.size
    scale = max(rough.width / width, rough.height / height) / FILL
    window = Box.around(*rough.centre, max(2, width * scale), max(2, height * scale))
    found = await _locate(runtime, pixels, window, PLATE_SURROUNDINGS.size)
    return next((each for each in found if each.box.contains_centre(rough) or rough.contains_centre(each.box)), None)
