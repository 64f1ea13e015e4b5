"""Aligns a known text with the reader's columns, by CTC's forward-backward algorithm."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from gatepost.domain.plate_keys import folded
from gatepost.inference.runtime import Floats
from gatepost.vision.labels import ALPHABET
from gatepost.vision.plates import CLASSES, LOGITS

BLANK = "-"
_CLASS_NAMES = np.array([BLANK, *folded(ALPHABET)])
FLOOR = 1e-12
"""The least probability of a class in a column, so that any text has an alignment."""


class Alignment(NamedTuple):
    """Where a text lies in one view of a plate."""

    probability: float
    """That the view shows this text."""
    targets: Floats
    """The probability of each class given the text, by column, row and class."""
    places: list[tuple[int, float]]
    """Each character's row and mean column."""


def _arrivals(emitted: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The probability of arriving in each state at each step, before that step's own class is counted."""
    moves = np.eye(len(states)) + np.eye(len(states), k=1) + np.diag(states[2:] != states[:-2], 2)
    arrivals = np.zeros_like(emitted)
    arrivals[0, :2] = 1
    for step in range(1, len(emitted)):
        arrivals[step] = (arrivals[step - 1] * emitted[step - 1]) @ moves
    return arrivals


def align(output: Floats, text: str) -> Alignment:
    """Aligns a text with the reader's output for one view. O counts as 0, and I as 1."""
    columns, states = len(output), np.array(list(BLANK + BLANK.join(folded(text)) + BLANK))
    rows = softmax(output[:, LOGITS].astype(float).reshape(columns, 2, CLASSES), -1) + FLOOR
    steps = np.concatenate([rows[:, 0], np.eye(1, CLASSES), rows[:, 1]])
    members = states[:, None] == _CLASS_NAMES
    emitted = steps @ members.T
    through = _arrivals(emitted, states) * _arrivals(emitted[::-1, ::-1], states[::-1])[::-1, ::-1]
    probability = float(through[0] @ emitted[0])

    def by_column(values: np.ndarray) -> np.ndarray:
        return np.stack([values[:columns] / probability, values[-columns:] / probability], 1)

    places = []
    for presence in by_column(through * emitted)[..., 1::2].transpose(2, 1, 0):
        row = int(presence.sum(1).argmax())
        places.append((row, float(np.average(np.arange(columns), weights=presence[row]))))
    return Alignment(probability, by_column(through @ members * steps).astype(np.float32), places)
