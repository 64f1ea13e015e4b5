import asyncio

import numpy as np
import pytest

from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Model
from gatepost.vision.stickers import find_stickers
from gatepost.vision.views import WINDSHIELD

GLASS = Box(100, 100, 500, 220)
CORNER, BY_THE_MIRROR, HEADREST = (0.9, 0.8), (0.5, 0.15), (0.7, 0.5)


class OneCandidate:
    """Both networks give one thing, at these shares of the windshield, the same probability."""

    def __init__(self, place, probability):
        window, box = WINDSHIELD.window(GLASS), GLASS.part(Box.around(*place, 0.05, 0.15))
        shares = (np.array(box) - window[:2] * 2) / ((window.width, window.height) * 2)
        self.outputs = {Model.STICKER_DETECTOR: [[[*shares, probability]]], Model.STICKER_VERIFIER: [[probability]]}

    async def run(self, model, images):
        return np.array(self.outputs[model], np.float32)


@pytest.mark.parametrize(
    ("place", "probability", "reported"),
    [(CORNER, 0.95, 1), (BY_THE_MIRROR, 0.95, 1), (HEADREST, 0.95, 0), (HEADREST, 0.995, 1), (CORNER, 0.8, 0)],
)
def test_a_sticker_in_the_middle_of_the_glass_must_be_surer(place, probability, reported):
    pixels = np.zeros((400, 600, 3), np.uint8)
    stickers, _ = asyncio.run(find_stickers(OneCandidate(place, probability), pixels, GLASS, None, []))
    assert len(stickers) == reported
