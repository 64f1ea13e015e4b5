"""What the models found in one frame. `proto/` mirrors these types field for field."""

from pydantic import Field

from gatepost.domain.frozen import Frozen
from gatepost.domain.geometry import PixelBox


class Vehicle(Frozen):
    """A vehicle that was detected in a frame."""

    box: PixelBox
    score: float
    type: str
    colour: str | None = None
    """The paint as this frame shows it, as #rrggbb. None in a greyscale frame."""


class Character(Frozen):
    """One position in a plate, as the reader saw it."""

    probabilities: dict[str, float] = Field(alias="chances")
    """The probability of each character that it might be. The empty string is no character at all."""


class Plate(Frozen):
    """A licence plate's text and its place in the picture."""

    text: str
    score: float
    """The probability of the least certain character."""
    box: PixelBox


class PlateRead(Plate):
    """A plate with the reader's alternatives for each character."""

    characters: list[Character]


class Windshield(Frozen):
    """The place of a vehicle's windshield in the picture."""

    box: PixelBox


class Sticker(Frozen):
    """A sticker of any kind on the windshield."""

    box: PixelBox
    score: float


class Permit(Frozen):
    """A sticker that was verified as one of the site's permit designs."""

    design: str
    score: float
    box: PixelBox


class MakeModel(Frozen):
    """A make and model that the vehicle may be, with its probability."""

    make: str
    model: str
    score: float


class Appearance(Frozen):
    """What a vehicle looks like from the front."""

    candidates: list[MakeModel] = []
    """The makes and models that it may be, likeliest first.

    What their scores leave is the probability of a model that the site has not learned.
    """
    embedding: list[int] = Field(default=[], alias="likeness")
    """A vector whose direction stays much the same for one vehicle from visit to visit."""
    network: str = ""
    """The fingerprint of the network that computed the embedding."""


class FrameAnalysis(Frozen):
    """All that the models found in one frame, about the vehicle at the gate."""

    vehicle: Vehicle | None = None
    plate: PlateRead | None = None
    windshield: Windshield | None = None
    stickers: list[Sticker] = []
    permits: list[Permit] = []
    """The verified permits, best first."""
    appearance: Appearance | None = Field(default=None, alias="looks")
    unanswered: list[str] = []
    """The models that failed."""
    models: dict[str, str] = {}
    """The version of each model that answered."""
    width: int = 0
    """The picture's width, in pixels."""
    greyscale: bool = False
    dark: bool = False
    others: list[Vehicle] = []
    """The other vehicles in the lane."""
