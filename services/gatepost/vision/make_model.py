"""Recognises a make and model from the bonnet and grille."""

import numpy as np

from gatepost.geometry import Box
from gatepost.inference.runtime import Model, Runner
from gatepost.sighting import Looks, MakeModel
from gatepost.vision.heads import Head
from gatepost.vision.parts import Parts
from gatepost.vision.picture import GREY, Pixels
from gatepost.vision.views import FRONT

WORTH_TELLING = 0.002


def masked_front(pixels: Pixels, vehicle: Box, parts: Parts) -> Pixels:
    """Below the windshield and with the plate greyed out, so that it tells what the car is but not whose."""
    front = vehicle.part(Box(0.03, 0.35, 0.97, 0.92))
    if parts.windshield and parts.windshield.y1 < vehicle.centre[1] + vehicle.height / 5:
        front = front._replace(y0=parts.windshield.y1 + 0.12 * (vehicle.y1 - parts.windshield.y1))
    image, window = FRONT.cut(pixels, front), FRONT.window(front)
    for private in filter(None, (parts.plate and parts.plate.grown(0.04, 0.1), parts.windshield)):
        edges = (np.array(private) - window[:2] * 2) / ((window.width, window.height) * 2) * (FRONT.size * 2)
        x0, y0, x1, y1 = edges.round().clip(0).astype(int)
        image[y0:y1, x0:x1] = GREY
    return image


async def recognise(runtime: Runner, front: Pixels, head: Head) -> Looks:
    chances = head.chances(await runtime.run(Model.MMR_CLASSIFIER, front[None]))[0, :-1]
    return Looks(
        candidates=[
            MakeModel(make=head.names[at][0], model=head.names[at][1], score=round(float(chances[at]), 3))
            for at in np.argsort(-chances)
            if chances[at] >= WORTH_TELLING
        ]
    )
