"""Curves of precision against recall, from a detector's predictions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Prediction(NamedTuple):
    """One detection's score, whether it was right, and how much it counts."""

    score: float
    right: bool
    weight: float = 1


class OperatingPoint(NamedTuple):
    """The precision and recall at one threshold."""

    threshold: float
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return self.recall and 2 * self.precision * self.recall / (self.precision + self.recall)


class Curve:
    """The precision and recall at every threshold."""

    def __init__(self, predictions: Iterable[Prediction], total: int) -> None:
        """`total` is how many things there were to find."""
        # Of equal scores the wrong come first, so that a tie flatters nobody.
        ranked = np.array(sorted(predictions, key=lambda each: (-each.score, each.right)), float).reshape(-1, 3)
        scores, right, weights = ranked.T
        self.total, hits = total, (right * weights).cumsum()
        rows = zip(scores, hits / weights.cumsum(), hits / max(total, 1), strict=True)
        self.points = [OperatingPoint(*map(float, row)) for row in rows]

    @property
    def average_precision(self) -> float:
        """The area under the curve, with each point at the best precision of its recall or a higher one, as in PASCAL
        VOC.
        """
        envelope = np.maximum.accumulate([each.precision for each in reversed(self.points)] or [0])[::-1]
        return float(np.diff([0, *(each.recall for each in self.points)]) @ envelope[: len(self.points)])

    def at(self, threshold: float) -> OperatingPoint:
        reached = next((each for each in reversed(self.points) if each.threshold >= threshold), OperatingPoint(0, 0, 0))
        return reached._replace(threshold=threshold)

    @property
    def best(self) -> OperatingPoint:
        """The point with the highest F1."""
        return max(self.points, key=lambda each: each.f1, default=OperatingPoint(0, 0, 0))
