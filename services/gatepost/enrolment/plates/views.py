"""Crops of plates with their texts, and what the reader makes of them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gatepost.domain.analysis import PlateRead
from gatepost.enrolment.features import outputs_for
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.synthesis.camera import degraded, noise_source, relit
from gatepost.vision.heads import Head
from gatepost.vision.picture import Pixels
from gatepost.vision.plates import FIRST_FRAMINGS, MORE_FRAMINGS, crops_of, readings_of
from gatepost.vision.quads import quad_of
from gatepost.vision.reader_head import IN_CROP, corrected

CORNER_ERROR = 2.5
"""The standard deviation, in pixels of a stored crop, by which a varied view moves each corner. Chosen by judgement."""


@dataclass(frozen=True)
class Viewed:
    """A plate's crop and its true text, with the reader's outputs for several views of it."""

    text: str
    crop: Pixels
    outputs: Floats

    def read(self, head: Head | None = None) -> PlateRead | None:
        return PlateRead.of(readings_of(corrected(self.outputs, head)), IN_CROP.rounded())


def framed(crop: Pixels) -> Pixels:
    """The views in which a gate first reads this crop."""
    return crops_of(crop, quad_of(IN_CROP), FIRST_FRAMINGS)


def varied(crop: Pixels, count: int, rng: random.Random) -> Pixels:
    """Views of the crop as another day might give them, with other corners, light and focus."""
    errors = noise_source(rng).normal(0, CORNER_ERROR, (count, 4, 2)).astype(np.float32)
    return np.concatenate(
        [
            crops_of(
                degraded(relit(crop, rng), rng), quad_of(IN_CROP) + error, [rng.choice(FIRST_FRAMINGS + MORE_FRAMINGS)]
            )
            for error in errors
        ]
    )


async def viewed(runtime: Runner, plates: Sequence[tuple[str, Pixels]], views: Sequence[Pixels] = ()) -> list[Viewed]:
    """Runs the reader on these views of each text's crop, or else on its first framings."""
    if not plates:
        return []
    views = views or [framed(crop) for _, crop in plates]
    outputs = await outputs_for(
        runtime, Model.PLATE_READER, [view for each in views for view in each], "Reading plates"
    )
    parts = np.split(outputs, np.cumsum([len(each) for each in views])[:-1])
    return [Viewed(text, crop, part) for (text, crop), part in zip(plates, parts, strict=True)]
