"""Scores make-and-model recognition on a fixed fifth of each model's pictures."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gatepost.enrolment.mmr.head import fit_mmr_head
from gatepost.inference.runtime import Floats
from gatepost.platform.errors import UserError

Name = tuple[str, ...]


def held_back_fifth(names: Sequence[Name]) -> np.ndarray:
    """A mask of every fifth picture of each model, from the third."""
    seen, mask = defaultdict[Name, int](int), []
    for name in names:
        seen[name] += 1
        mask.append(seen[name] % 5 == 3)
    if not any(mask):
        raise UserError("No model has the three pictures that it takes to hold one back.")
    return np.array(mask)


def head_predictions(names: Sequence[Name], features: Floats, held_back: np.ndarray) -> list[Name]:
    """The likeliest model of each held-back picture, by a head that is fitted to the others as a site's is."""
    learned = [name for name, held in zip(names, held_back, strict=True) if not held]
    head = fit_mmr_head("", learned, features[:, ~held_back])
    return [tuple(head.names[at]) for at in head.probabilities(features[0, held_back])[:, :-1].argmax(1)]


class ModelScore(NamedTuple):
    """How well one vehicle model was recognised."""

    name: Name
    learned_from: int
    held_back: int
    precision: float
    recall: float


class MakeScores:
    """Top-1 accuracy, each model's score, and the ten most confused pairs."""

    def __init__(self, names: Sequence[Name], held_back: np.ndarray, predictions: Sequence[Name]) -> None:
        truths = [name for name, held in zip(names, held_back, strict=True) if held]
        pairs = Counter(zip(truths, predictions, strict=True))
        pictures, asked, named = Counter(names), Counter(truths), Counter(predictions)
        self.held_back, self.top1 = len(truths), sum(pairs[name, name] for name in asked) / len(truths)
        self.models = [
            ModelScore(
                name, pictures[name] - count, count, pairs[name, name] / max(named[name], 1), pairs[name, name] / count
            )
            for name, count in sorted(asked.items(), key=lambda item: (pictures[item[0]], item[0]))
        ]
        mixed_up = (tuple(sorted(pair)) for pair in pairs.elements() if pair[0] != pair[1])
        self.confused = Counter(mixed_up).most_common(10)
