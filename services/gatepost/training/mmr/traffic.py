"""Chooses what to learn from the gate's own passages, and checks a head on days that it has not seen."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np

from gatepost.decision.rules.factors import FITS
from gatepost.decision.store.lessons import Lesson
from gatepost.inference.runtime import Floats
from gatepost.names import model_key
from gatepost.vision.heads import Head

MOST_PER_VEHICLE, MOST_PER_MODEL = 4, 40
ENOUGH_TO_CHECK = 20


@dataclass(frozen=True)
class Study:
    learned: int
    held_back: int
    before: float
    after: float

    @property
    def adopted(self) -> bool:
        return self.after >= self.before

    def __str__(self) -> str:
        return (
            f"Learned from {self.learned} passages. Of {self.held_back} on the days held back, {self.before:.1%} were "
            f"recognised before and {self.after:.1%} after, so the site "
            + ("now uses the new head." if self.adopted else "keeps the head that it had.")
        )


def days_to_hold_back(samples: Collection[Lesson]) -> set[date | None]:
    """The latest, until they hold enough: a study may fall when its day has only just begun."""
    days, held = Counter(each.day for each in samples), set[date | None]()
    for day in sorted(days, key=lambda each: each or date.min, reverse=True):
        held.add(day)
        if sum(days[each] for each in held) >= min(ENOUGH_TO_CHECK, len(samples) / 5):
            break
    return held


def thinned(lessons: list[Lesson]) -> list[Lesson]:
    """All that a manager taught, and of the traffic the newest few of each vehicle, so that no commuter swamps it."""
    kept, counts = [], Counter[object]()
    for lesson in sorted(lessons, key=lambda each: each.day or date.max, reverse=True):
        model = model_key(*lesson.name)
        if lesson.day is None:
            kept.append(lesson)
        elif counts[model] < MOST_PER_MODEL and counts[model, lesson.vehicle] < MOST_PER_VEHICLE:
            counts.update([model, (model, lesson.vehicle)])
            kept.append(lesson)
    return kept


def recognised(head: Head | None, features: Floats, truths: list[tuple[str, ...]]) -> float:
    """The share that a verdict would name rightly."""
    if head is None:
        return 0
    chances, keys = head.chances(features)[:, :-1], [model_key(*name) for name in head.names]
    right = [
        row.max() >= FITS and keys[row.argmax()] == model_key(*truth)
        for row, truth in zip(chances, truths, strict=True)
    ]
    return float(np.mean(right))
