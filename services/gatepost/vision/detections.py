"""From a detector's rows to distinct things."""

from dataclasses import dataclass

import numpy as np

from gatepost.geometry import Box
from gatepost.inference.runtime import Floats


@dataclass(frozen=True)
class Detection:
    box: Box
    score: float
    confidences: Floats
    """For each of the detector's classes."""


def suppressed(rows: Floats, window: Box, column: int, least: float, overlap: float = 0.45) -> list[Detection]:
    """Non-maximum suppression for one class, best first. Rows that agree closely vote on the box."""
    rows = rows[(rows[:, 4 + column] >= least) & (rows[:, 2] > rows[:, 0]) & (rows[:, 3] > rows[:, 1])]
    rows = rows[np.argsort(-rows[:, 4 + column], kind="stable")]
    found = []
    while len(rows):
        boxes, scores = rows[:, :4], rows[:, 4 + column]
        shared = np.clip(np.minimum(boxes[:, 2:], boxes[0, 2:]) - np.maximum(boxes[:, :2], boxes[0, :2]), 0, None).prod(
            1
        )
        areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
        ious = shared / (areas + areas[0] - shared)
        voted = np.average(boxes, 0, scores**2 * (ious > 0.6))
        found.append(Detection(window.part(Box(*voted.tolist())).within(window), float(scores[0]), rows[0, 4:]))
        rows = rows[ious < overlap]
    return found
