"""Turns a detector's raw rows into distinct detections."""

from dataclasses import dataclass

import numpy as np

from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Floats

NMS_IOU = 0.45
"""The overlap (IoU) from which a weaker box is suppressed. It is the SSD paper's value."""
VOTING_IOU = 0.6
"""The overlap (IoU) beyond which a weaker box helps to place the best one. Chosen by judgement."""


@dataclass(frozen=True)
class Detection:
    """One thing that a detector found, with its box in the picture's pixels."""

    box: Box
    score: float
    confidences: Floats
    """The confidence in each of the detector's classes."""


def nms(rows: Floats, window: Box, column: int, min_score: float, overlap: float = NMS_IOU) -> list[Detection]:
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
        votes = scores[left] ** 2 * (ious > VOTING_IOU)
        box = window.part(Box(*(votes @ rest / votes.sum()).tolist())).intersection(window)
        found.append(Detection(box, float(scores[left[0]]), rows[left[0], 4:]))
        left = left[ious < overlap]
    return found
