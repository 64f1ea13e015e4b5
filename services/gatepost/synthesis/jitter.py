"""Random changes to a box, as a detector's errors would make them."""

import random

from gatepost.domain.geometry import Box


def jittered(box: Box, rng: random.Random, minimum: float, maximum: float) -> Box:
    """The box with each side moved outwards by its own random share of the box."""
    left, top, right, bottom = (rng.uniform(minimum, maximum) for _ in range(4))
    return box.part(Box(-left, -top, 1 + right, 1 + bottom))
