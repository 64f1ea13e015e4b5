"""Reads a plate, with the probabilities of each character."""

from itertools import groupby

import cv2
import numpy as np

from gatepost.domain.analysis import Character, PlateRead
from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels
from gatepost.vision.views import PLATE

CLASSES = ["", *ALPHABET]
WORTH_TELLING = 0.02
SHARPNESS = 1.25
"""The power at which the probabilities best predict the held-back plates: a mean over framings is too modest."""
MIN_LENGTH, MIN_MEAN_PROBABILITY = 2, 0.6
FRAMINGS = [(0, 0), (0.04, 0.06), (-0.02, -0.05), (0.02, 0.2)]
"""The box is only roughly right, so it is read with several margins. The last would show a second row."""


async def read_plate(runtime: Runner, pixels: Pixels, box: Box, framings: int = len(FRAMINGS)) -> PlateRead | None:
    crops = [cv2.cvtColor(PLATE.cut(pixels, box.grown(*margin)), cv2.COLOR_RGB2GRAY) for margin in FRAMINGS[:framings]]
    reads = await runtime.run(Model.PLATE_READER, np.array(crops, np.uint8)[..., None])
    characters = [calibrated(each) for each in agreed([decoded(rows) for rows in reads])]
    text = "".join(CLASSES[each.argmax()] for each in characters)
    certainties = [float(each.max()) for each in characters]
    if len(text) < MIN_LENGTH or np.mean(certainties) < MIN_MEAN_PROBABILITY:
        return None
    return PlateRead(
        text=text,
        score=round(min(certainties), 3),
        box=box.rounded(),
        characters=[
            Character(
                probabilities={CLASSES[at]: round(float(each[at]), 3) for at in np.flatnonzero(each >= WORTH_TELLING)}
            )
            for each in characters
        ],
    )


def calibrated(probabilities: np.ndarray) -> np.ndarray:
    """What the probabilities leave is that of a read of another length, and is sharpened with them."""
    powers = np.append(probabilities, max(0, 1 - probabilities.sum())) ** SHARPNESS
    return np.asarray(powers[:-1] / powers.sum())


def decoded(rows: Floats) -> list[Floats]:
    """CTC's best path: each character's probabilities, from the column that is surest of it."""
    characters = []
    for row, classes, surest in zip(rows, rows.argmax(-1).tolist(), rows.max(-1).tolist(), strict=True):
        for best, columns in groupby(range(len(row)), key=classes.__getitem__):
            if best:
                characters.append(row[max(columns, key=surest.__getitem__)])
    return characters


def agreed(reads: list[list[Floats]]) -> list[np.ndarray]:
    """The mean of the reads of the likeliest length. A read of another length lowers every probability."""
    weights = np.array([np.max(read, 1).prod() if read else 1 for read in reads]) + 1e-6
    lengths = np.array([len(read) for read in reads])
    alike = lengths == max(lengths, key=lambda length: weights[lengths == length].sum())
    chosen = np.array([read for read, counted in zip(reads, alike, strict=True) if counted])
    return list(np.tensordot(weights[alike], chosen, 1) / weights.sum())
