"""The part of a camera's view in which vehicles come to the gate."""

from pydantic import Field

from gatepost.domain.analysis import Vehicle
from gatepost.domain.frozen import Frozen
from gatepost.domain.geometry import PixelBox


class Point(Frozen):
    """A point in a picture, in shares of the picture's width and height."""

    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


class Parked(Frozen):
    """A vehicle that has stood still for long enough that others may pass it."""

    box: PixelBox
    allowed: bool
    others: list[Vehicle] = []
    """The other vehicles that have been in view since it stopped."""


class Lane(Frozen):
    """Where to look for the vehicle at the gate: an outline, and the parked vehicles to look past."""

    polygon: list[Point] = []
    parked: list[Parked] = []
