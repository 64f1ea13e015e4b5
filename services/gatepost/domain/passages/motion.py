"""Measures how a vehicle has moved between two frames, in its own widths, so that no camera needs calibrating."""

import math
from typing import NamedTuple

from gatepost.domain.frozen import Frozen
from gatepost.domain.geometry import Box, PixelBox

BORDER = 0.02
"""The share of a picture within which a box's edge is taken to be the picture's edge. Chosen on real clips."""


class Position(Frozen):
    """Where a vehicle is in one frame."""

    box: PixelBox
    plate: PixelBox | None = None
    """Its plate, if all of that is in view."""


class Shift(NamedTuple):
    """A movement, in vehicle widths."""

    across: float = 0
    towards: float = 0
    """Towards the camera: down the picture, plus the logarithm of how much larger the vehicle has become."""


def _agreed(estimates: list[float]) -> float:
    """The smallest of some noisy estimates, or 0 if they differ in sign."""
    return min(estimates, key=abs) if estimates and min(estimates) * max(estimates) > 0 else 0


def shift_between(before: Position, after: Position, picture: Box) -> Shift:
    """The plate says most. A box's edge says nothing where the picture cuts it off."""
    old, new, inside = Box(*before.box), Box(*after.box), picture.grown(-BORDER, -BORDER)
    left, right = min(old.x0, new.x0) > inside.x0, max(old.x1, new.x1) < inside.x1
    growth = [math.log(max(new.width, 1) / max(old.width, 1))] if left and right else []
    if before.plate and after.plate:
        old_plate, new_plate = Box(*before.plate), Box(*after.plate)
        across, down = (now - then for now, then in zip(new_plate.centre, old_plate.centre, strict=True))
        growth.append(math.log(max(new_plate.width, 1) / max(old_plate.width, 1)))
    else:
        across = (new.x0 - old.x0 + new.x1 - old.x1) / (2 if left and right else 1)
        on_the_ground = max(old.y1, new.y1) < inside.y1
        down = new.y1 - old.y1 + (0 if on_the_ground else new.y0 - old.y0)
    width = max(old.width, new.width, 1)
    return Shift(across / width, down / width + _agreed(growth))
