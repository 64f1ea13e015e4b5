"""A site's correction to the plate reader, and the crops of plates that it is learned from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gatepost.domain.analysis import PlateRead
from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.vision.heads import Head
from gatepost.vision.picture import Pixels, encoded, in_grey
from gatepost.vision.plates import FEATURES, LOGITS
from gatepost.vision.quads import grown, straightened

CROP_SIZE = (200, 84)
"""The width and height of a stored crop, in pixels. Sites keep such crops, so it must not change."""
IN_CROP = Box(20, 14, 180, 70)
"""Where the plate lies in a stored crop, which leaves room for every framing. It must not change either."""


def plate_crop(pixels: Pixels, plate: PlateRead | None) -> bytes:
    """The straightened plate as a PNG to learn from. It is empty unless the whole plate is in view."""
    if plate is None or plate.cut:
        return b""
    quad = grown(
        np.array(plate.corners, np.float32).reshape(4, 2), IN_CROP.x0 / IN_CROP.width, IN_CROP.y0 / IN_CROP.height
    )
    return encoded(in_grey(straightened(pixels, quad, CROP_SIZE)), "PNG")


def corrected(outputs: Floats, head: Head | None) -> Floats:
    """The reader's outputs, with the head's correction added to the characters' logits."""
    if head:
        outputs = outputs.copy()
        outputs[..., LOGITS] += head.logits(outputs[..., FEATURES])
    return outputs


@dataclass(frozen=True)
class WithReaderHead:
    """A runner whose plate reader has the site's head, so that every path to a read gets it."""

    runtime: Runner
    answered: Mapping[str, str]
    """The version of each model that last answered, which `runtime` keeps up to date."""
    head: Head | None
    version: str
    """The reader's version that the head fits. A Triton of another release may answer with another."""

    async def run(self, model: Model, images: Pixels) -> Floats:
        outputs = await self.runtime.run(model, images)
        fits = model is Model.PLATE_READER and self.answered[model] == self.version
        return corrected(outputs, self.head) if fits else outputs
