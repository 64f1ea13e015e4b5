"""Recognises a make and model from the bonnet and grille."""

from functools import cache

import numpy as np

from gatepost.domain.analysis import Appearance, FrameAnalysis, MakeModel
from gatepost.domain.geometry import Box
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.vision.heads import Head
from gatepost.vision.parts import Parts, find_parts
from gatepost.vision.picture import GREY, Pixels, bounds, encoded
from gatepost.vision.vehicles import find_vehicles
from gatepost.vision.views import FRONT

WORTH_TELLING = 0.002
PROJECTION_FILE = SHIPPED / Model.MMR_CLASSIFIER / "likeness.npy"
"""Projects the features onto what one vehicle keeps from visit to visit. The last row is the offset."""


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


async def front_in(runtime: Runner, pixels: Pixels) -> Pixels:
    """From a whole frame or a crop of the vehicle."""
    vehicles = [each.box for each in await find_vehicles(runtime, pixels)] or [bounds(pixels)]
    return masked_front(pixels, vehicles[0], await find_parts(runtime, pixels, vehicles[0], vehicles[1:]))


def sample_of(pixels: Pixels, analysis: FrameAnalysis) -> bytes:
    """Nothing, unless both the plate and the windshield are known and so can be hidden."""
    if not (analysis.vehicle and analysis.windshield and analysis.plate):
        return b""
    parts = Parts(Box(*analysis.windshield.box), Box(*analysis.plate.box))
    return encoded(masked_front(pixels, Box(*analysis.vehicle.box), parts), "PNG")


@cache
def _projection() -> Floats:
    return np.asarray(np.load(PROJECTION_FILE), np.float32)


async def recognise(runtime: Runner, front: Pixels, head: Head | None) -> Appearance:
    features = (await runtime.run(Model.MMR_CLASSIFIER, front[None]))[0]
    direction, candidates = np.append(features, np.float32(1)) @ _projection(), []
    if head:
        probabilities = head.probabilities(features)[:-1]
        candidates = [
            MakeModel(make=head.names[at][0], model=head.names[at][1], score=round(float(probabilities[at]), 3))
            for at in np.argsort(-probabilities)
            if probabilities[at] >= WORTH_TELLING
        ]
    return Appearance(
        candidates=candidates, embedding=np.rint(direction * 200 / np.linalg.norm(direction)).astype(int).tolist()
    )
