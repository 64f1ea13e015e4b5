"""Chooses what to learn from the gate's own passages, and checks a head on days that it has not seen."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np

from gatepost.domain.examples import Example
from gatepost.domain.names import model_key
from gatepost.domain.rules.factors import FITS
from gatepost.inference.runtime import Floats
from gatepost.vision.heads import Head

MAX_PER_VEHICLE = 4
"""The most samples from traffic that are kept of one vehicle. Chosen by judgement."""
MAX_PER_MODEL = 40
"""The most samples from traffic that are kept of one model. Chosen by judgement."""
ENOUGH_TO_CHECK = 20
"""The number of held-back samples that is enough to check a new head. Chosen by judgement."""


@dataclass(frozen=True)
class RetrainResult:
    """The outcome of learning from traffic: the passages used, and the share recognised before and after."""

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


def days_to_hold_back(samples: Collection[Example]) -> set[date | None]:
    """The latest days, as many as hold enough samples: retraining may fall when its day has only just begun."""
    days, held = Counter(each.day for each in samples), set[date | None]()
    for day in sorted(days, key=lambda each: each or date.min, reverse=True):
        held.add(day)
        if sum(days[each] for each in held) >= min(ENOUGH_TO_CHECK, len(samples) / 5):
            break
    return held


def thinned(examples: list[Example]) -> list[Example]:
    """All examples that a manager taught, and each vehicle's newest few from traffic, so that none swamps them."""
    kept, counts = [], Counter[object]()
    for example in sorted(examples, key=lambda each: each.day or date.max, reverse=True):
        model = model_key(*example.name)
        if example.day is None:
            kept.append(example)
        elif counts[model] < MAX_PER_MODEL and counts[model, example.vehicle] < MAX_PER_VEHICLE:
            counts.update([model, (model, example.vehicle)])
            kept.append(example)
    return kept


def recognised(head: Head | None, features: Floats, truths: list[tuple[str, ...]]) -> float:
    """The share of these samples that a verdict would name rightly."""
    if head is None:
        return 0
    probabilities, keys = head.probabilities(features)[:, :-1], [model_key(*name) for name in head.names]
    right = [
        row.max() >= FITS and keys[row.argmax()] == model_key(*truth)
        for row, truth in zip(probabilities, truths, strict=True)
    ]
    return float(np.mean(right))
