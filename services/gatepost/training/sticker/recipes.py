"""The settings of the sticker detector: ours, and those of the ParkingSticker paper."""

from dataclasses import dataclass, replace

from gatepost.vision.picture import Size
from gatepost.vision.views import WINDSHIELD

PAPER_EPOCHS = 100


@dataclass(frozen=True)
class Recipe:
    backbone: str
    size: Size
    stride: int
    anchors: tuple[tuple[float, float], ...]
    """Widths and heights in pixels."""
    object_weight: float
    no_object_weight: float
    box_weight: float
    as_in_paper: bool = False
    """Squared errors, Adam in three steps down, colour changes alone, and only frames that have a sticker."""

    @property
    def whole_frame(self) -> bool:
        return self.size != WINDSHIELD.size


OURS = Recipe("light", WINDSHIELD.size, 8, ((13, 13), (24, 22), (44, 32)), 2, 1, 5)


def whole_frame(side: int) -> Recipe:
    """Ours in all but what it looks at."""
    return replace(OURS, size=(side, side), anchors=_anchors(side, 3))


def paper(side: int) -> Recipe:
    return Recipe("darknet19", (side, side), 32, _anchors(side, 5), 35, 0.5, 5, as_in_paper=True)


def _anchors(side: int, count: int) -> tuple[tuple[float, float], ...]:
    """Over the range of the paper's stickers: 1% to 6% of the frame's side."""
    sides = (side * 0.01 * 6 ** ((at + 0.5) / count) for at in range(count))
    return tuple((each, each) for each in sides)
