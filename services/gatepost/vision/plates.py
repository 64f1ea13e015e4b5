"""Reads a plate, with the chances of each character."""

from itertools import groupby

import cv2
import numpy as np

from gatepost.geometry import Box
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.sighting import Character, PlateRead
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels
from gatepost.vision.views import PLATE

CLASSES = ["", *ALPHABET]
WORTH_TELLING = 0.02
SHARPNESS = 1.25
"""The power at which the chances best predict the held-back plates: a mean over framings is too modest."""
LEAST_LENGTH, LEAST_MEAN_CHANCE = 2, 0.6
FRAMINGS = [(0, 0), (0.04, 0.06), (-0.02, -0.05), (0.02, 0.2)]
"""The box is only roughly right, so it is read with several margins. The last would show a second row."""


async def read_plate(runtime: Runner, pixels: Pixels, box: Box, framings: int = len(FRAMINGS)) -> PlateRead | None:
    crops = [cv2.cvtColor(PLATE.cut(pixels, box.grown(*margin)), cv2.COLOR_RGB2GRAY) for margin in FRAMINGS[:framings]]
    reads = await runtime.run(Model.PLATE_READER, np.array(crops, np.uint8)[..., None])
    characters = [calibrated(each) for each in agreed([decoded(rows) for rows in reads])]
    text = "".join(CLASSES[each.argmax()] for each in characters)
    certainties = [float(each.max()) for each in characters]
    if len(text) < LEAST_LENGTH or np.mean(certainties) < LEAST_MEAN_CHANCE:
        return None
    return PlateRead(
        text=text,
        score=round(min(certainties), 3),
        box=box.rounded(),
        characters=[
            Character(chances={CLASSES[at]: round(float(each[at]), 3) for at in np.flatnonzero(each >= WORTH_TELLING)})
            for each in characters
        ],
    )


def calibrated(chances: np.ndarray) -> np.ndarray:
    """What the chances leave is that of a read of another length, and is sharpened with them."""
    powers = np.append(chances, max(0, 1 - chances.sum())) ** SHARPNESS
    return np.asarray(powers[:-1] / powers.sum())


def decoded(rows: Floats) -> list[Floats]:
    """CTC's best path: each character's chances, from the column that is surest of it."""
    characters = []
    for row in rows:
        for best, columns in groupby(row, key=lambda column: int(column.argmax())):
            if best:
                characters.append(max(columns, key=lambda column: float(column.max())))
    return characters


def agreed(reads: list[list[Floats]]) -> list[np.ndarray]:
    """The mean of the reads of the likeliest length. A read of another length lowers every chance."""

    def weight(read: list[Floats]) -> float:
        return float(np.prod([each.max() for each in read])) + 1e-6

    length = max(
        (len(read) for read in reads), key=lambda size: sum(weight(read) for read in reads if len(read) == size)
    )
    alike = [read for read in reads if len(read) == length]
    share = sum(map(weight, alike)) / sum(map(weight, reads))
    return [np.average(chances, 0, [weight(read) for read in alike]) * share for chances in zip(*alike, strict=True)]
