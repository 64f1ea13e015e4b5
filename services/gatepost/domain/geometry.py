"""Rectangles in a picture, and their geometry."""

from typing import NamedTuple


class Box(NamedTuple):
    """An upright rectangle, from its top left corner to its bottom right."""

    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> "Box":
        """The box of this size that has its centre at (x, y)."""
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    def contains_centre(self, other: "Box") -> bool:
        """Whether the other box has its centre in this one."""
        x, y = other.centre
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1

    def grown(self, across: float, down: float) -> "Box":
        """This box with a margin on each side, given as a share of the width and of the height."""
        return Box.around(*self.centre, self.width * (1 + 2 * across), self.height * (1 + 2 * down))

    def intersection(self, other: "Box") -> "Box":
        return Box(max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1))

    def iou(self, other: "Box") -> float:
        """The intersection over union: 0 for boxes that do not overlap, and 1 for equal ones."""
        shared = self.intersection(other).area
        return shared and shared / (self.area + other.area - shared)

    def part(self, shares: "Box") -> "Box":
        """The part of this box that `shares` gives in fractions of it."""
        return Box(
            self.x0 + shares.x0 * self.width,
            self.y0 + shares.y0 * self.height,
            self.x0 + shares.x1 * self.width,
            self.y0 + shares.y1 * self.height,
        )

    def shares_of(self, part: "Box") -> "Box":
        """Where `part` lies, in fractions of this box. It is the inverse of the method `part`."""
        across, down = self.width or 1, self.height or 1
        left, top = part.x0 - self.x0, part.y0 - self.y0
        return Box(left / across, top / down, (left + part.width) / across, (top + part.height) / down)

    def scaled(self, factor: float) -> "Box":
        return Box(*(edge * factor for edge in self))

    def rounded(self) -> tuple[int, int, int, int]:
        return round(self.x0), round(self.y0), round(self.x1), round(self.y1)


PixelBox = tuple[int, int, int, int]
"""A box as whole pixels of the upright picture: x0, y0, x1, y1."""


def body_around(plate: Box) -> Box:
    """About where the front or rear of a vehicle with this plate would be: four plates wide, and mostly above it."""
    width = max(plate.width, 2 * plate.height)
    x, y = plate.centre
    return Box(x - 2 * width, y - 2.2 * width, x + 2 * width, y + 0.8 * width)
