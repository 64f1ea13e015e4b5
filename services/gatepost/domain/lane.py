"""The part of a camera's view in which vehicles come to the gate."""

from pydantic import Field

from gatepost.domain.analysis import Vehicle
from gatepost.domain.frozen import Frozen
from gatepost.domain.geometry import PixelBox


class Point(Frozen):
    """In shares of the picture's width and height."""

    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


class Parked(Frozen):
    box: PixelBox
    allowed: bool
    others: list[Vehicle] = []
    """Those that have been in view all along."""


class Lane(Frozen):
    """Where to look for the vehicle at the gate."""

    polygon: list[Point] = []
    parked: list[Parked] = []
