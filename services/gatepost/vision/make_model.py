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
from gatepost.vision.portrait import embedded
from gatepost.vision.vehicles import find_vehicles
from gatepost.vision.views import FRONT

MIN_CANDIDATE_PROBABILITY = 0.002
"""The probability from which a make and model is listed as a candidate. Chosen by judgement."""
PROJECTION_FILE = SHIPPED / Model.MMR_CLASSIFIER / "likeness.npy"
"""The matrix that projects the features onto an embedding. Its last row is the offset."""
FRONT_PANEL = Box(0.03, 0.35, 0.97, 0.92)
"""Where the bonnet and grille are, in shares of the vehicle's box. Chosen by judgement."""
BELOW_WINDSHIELD = 0.12
"""The share of the height below a known windshield that the front leaves out. Chosen by judgement."""
PLATE_MASK_MARGIN = (0.04, 0.1)
"""How far the grey reaches beyond the plate, as shares of its width and height. Chosen by judgement."""


def masked_front(pixels: Pixels, vehicle: Box, parts: Parts) -> Pixels:
    """The crop below the windshield, with the plate greyed out, which tells what the car is but not whose."""
    front = vehicle.part(FRONT_PANEL)
    if parts.windshield and parts.windshield.y1 < vehicle.centre[1] + vehicle.height / 5:
        front = front._replace(y0=parts.windshield.y1 + BELOW_WINDSHIELD * (vehicle.y1 - parts.windshield.y1))
    image, window = FRONT.cut(pixels, front), FRONT.window(front)
    for private in filter(None, (parts.plate and parts.plate.grown(*PLATE_MASK_MARGIN), parts.windshield)):
        edges = (np.array(private) - window[:2] * 2) / ((window.width, window.height) * 2) * (FRONT.size * 2)
        x0, y0, x1, y1 = edges.round().clip(0).astype(int)
        image[y0:y1, x0:x1] = GREY
    return image


async def front_in(runtime: Runner, pixels: Pixels) -> Pixels:
    """The masked front of the main vehicle in a whole frame, or in a crop of the vehicle."""
    vehicles = [each.box for each in await find_vehicles(runtime, pixels)] or [bounds(pixels)]
    return masked_front(pixels, vehicles[0], await find_parts(runtime, pixels, vehicles[0], vehicles[1:]))


def sample_of(pixels: Pixels, analysis: FrameAnalysis) -> bytes:
    """The masked front as a PNG to learn from. It is empty unless both the plate and the windshield can be hidden."""
    if not (analysis.vehicle and analysis.windshield and analysis.plate):
        return b""
    parts = Parts(Box(*analysis.windshield.box), Box(*analysis.plate.box))
    return encoded(masked_front(pixels, Box(*analysis.vehicle.box), parts), "PNG")


@cache
def _projection() -> Floats:
    return np.asarray(np.load(PROJECTION_FILE), np.float32)


async def recognise(runtime: Runner, front: Pixels, head: Head | None) -> Appearance:
    """The appearance of a masked front: its embedding and, given the site's head, its likely makes and models."""
    features = (await runtime.run(Model.MMR_CLASSIFIER, front[None]))[0]
    candidates = []
    if head:
        probabilities = head.probabilities(features)[:-1]
        candidates = [
            MakeModel(make=head.names[at][0], model=head.names[at][1], score=round(float(probabilities[at]), 3))
            for at in np.argsort(-probabilities)
            if probabilities[at] >= MIN_CANDIDATE_PROBABILITY
        ]
    return Appearance(candidates=candidates, embedding=embedded(features, _projection()))
