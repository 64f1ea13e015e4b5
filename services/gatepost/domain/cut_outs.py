"""What a manager can say about a photo in which a permit, or its colours, were not found rightly."""

import re
from dataclasses import dataclass

from gatepost.domain.geometry import PixelBox
from gatepost.platform.errors import UserError

Point = tuple[int, int]
"""An x and a y, in the pixels of the upright picture."""
MAX_CORNERS = 100
"""The most corners of an outline. Chosen by judgement."""


@dataclass(frozen=True)
class Correction:
    """A manager's correction of a cut-out. What is not given is found in the photo."""

    box: PixelBox | None = None
    """A rough box around the permit, in which its edge is then traced."""
    outline: tuple[Point, ...] = ()
    """The permit's own corners, which are taken as they are."""
    white: Point | None = None
    """A place that is white on the real permit."""
    keep_colours: bool = False
    """Whether to leave the hues as the photo shows them."""

    def __post_init__(self) -> None:
        if self.box and self.outline:
            raise UserError("Give a box or an outline, not both.")
        if self.white and self.keep_colours:
            raise UserError("Give a white point or keep the colours, not both.")
        if self.outline and not 3 <= len(self.outline) <= MAX_CORNERS:
            raise UserError(f"An outline needs from 3 to {MAX_CORNERS} corners.")


def points_in(text: str, count: int | None = None) -> tuple[Point, ...]:
    """Parses points such as "10,20 30,40". Commas and spaces both part the numbers. No text is no points."""
    numbers = [each for each in re.split(r"[,\s]+", text) if each]
    if len(numbers) % 2 or not all(re.fullmatch(r"[0-9]{1,6}", each) for each in numbers):
        raise UserError('Write points as whole pixels, each an x and a y, as in "10,20 30,40".')
    if numbers and count and len(numbers) != 2 * count:
        raise UserError(f"Give {2 * count} numbers, and not {len(numbers)}.")
    return tuple(zip(map(int, numbers[::2]), map(int, numbers[1::2]), strict=True))
