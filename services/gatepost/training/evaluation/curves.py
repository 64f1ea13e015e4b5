"""Precision against recall, from a detector's guesses."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Prediction(NamedTuple):
    score: float
    right: bool
    weight: float = 1


class Point(NamedTuple):
    threshold: float
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return self.recall and 2 * self.precision * self.recall / (self.precision + self.recall)


class Curve:
    def __init__(self, predictions: Iterable[Prediction], total: int) -> None:
        """`total` is how many things there were to find."""
        # Of equal scores the wrong come first, so that a tie flatters nobody.
        ranked = np.array(sorted(predictions, key=lambda each: (-each.score, each.right)), float).reshape(-1, 3)
        scores, right, weights = ranked.T
        self.total, hits = total, (right * weights).cumsum()
        rows = zip(scores, hits / weights.cumsum(), hits / max(total, 1), strict=True)
        self.points = [Point(*map(float, row)) for row in rows]

    @property
    def average_precision(self) -> float:
        """Over all points, each at the best precision that its recall or a higher one reaches, as in PASCAL VOC."""
        envelope = np.maximum.accumulate([each.precision for each in reversed(self.points)] or [0])[::-1]
        return float(np.diff([0, *(each.recall for each in self.points)]) @ envelope[: len(self.points)])

    def at(self, threshold: float) -> Point:
        reached = next((each for each in reversed(self.points) if each.threshold >= threshold), Point(0, 0, 0))
        return reached._replace(threshold=threshold)

    @property
    def best(self) -> Point:
        return max(self.points, key=lambda each: each.f1, default=Point(0, 0, 0))
