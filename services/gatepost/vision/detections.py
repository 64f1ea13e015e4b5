"""From a detector's rows to distinct things."""

from dataclasses import dataclass

import numpy as np

from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Floats


@dataclass(frozen=True)
class Detection:
    box: Box
    score: float
    confidences: Floats
    """For each of the detector's classes."""


def nms(rows: Floats, window: Box, column: int, min_score: float, overlap: float = 0.45) -> list[Detection]:
    """Non-maximum suppression for one class, best first. Rows that agree closely vote on the box."""
    rows = rows[(rows[:, 4 + column] >= min_score) & (rows[:, 2] > rows[:, 0]) & (rows[:, 3] > rows[:, 1])]
    rows = rows[np.argsort(-rows[:, 4 + column], kind="stable")]
    boxes, scores = rows[:, :4], rows[:, 4 + column]
    areas, left, found = (boxes[:, 2:] - boxes[:, :2]).prod(1), np.arange(len(rows)), []
    while len(left):
        best, rest = boxes[left[0]], boxes[left]
        sides = np.maximum(np.minimum(rest[:, 2:], best[2:]) - np.maximum(rest[:, :2], best[:2]), 0)
        shared = sides[:, 0] * sides[:, 1]
        ious = shared / (areas[left] + areas[left[0]] - shared)
        votes = scores[left] ** 2 * (ious > 0.6)
        box = window.part(Box(*(votes @ rest / votes.sum()).tolist())).intersection(window)
        found.append(Detection(box, float(scores[left[0]]), rows[left[0], 4:]))
        left = left[ious < overlap]
    return found
