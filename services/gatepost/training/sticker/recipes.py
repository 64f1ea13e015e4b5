"""The settings with which a sticker detector is built and trained."""

from dataclasses import dataclass, replace

from gatepost.vision.picture import Size
from gatepost.vision.views import WINDSHIELD


@dataclass(frozen=True)
class Recipe:
    """A detector's input size, its grid of anchors, and the weights of its loss."""

    size: Size
    stride: int
    anchors: tuple[tuple[float, float], ...]
    """The anchors' widths and heights, in pixels."""
    object_weight: float
    no_object_weight: float
    box_weight: float

    @property
    def whole_frame(self) -> bool:
        return self.size != WINDSHIELD.size


OURS = Recipe(WINDSHIELD.size, 8, ((13, 13), (24, 22), (44, 32)), object_weight=2, no_object_weight=1, box_weight=5)
"""The shipped detector's settings. Chosen by judgement."""


def whole_frame(side: int) -> Recipe:
    """The shipped detector's settings, but for a whole square frame of this side."""
    return replace(OURS, size=(side, side), anchors=frame_anchors(side, 3))


def frame_anchors(side: int, count: int) -> tuple[tuple[float, float], ...]:
    """Square anchors over the range of the paper's stickers: 1% to 6% of the frame's side."""
    sides = (side * 0.01 * 6 ** ((at + 0.5) / count) for at in range(count))
    return tuple((each, each) for each in sides)
