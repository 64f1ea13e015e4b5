"""What one frame shows. `proto/` mirrors these field for field."""

from pydantic import Field

from gatepost.domain.frozen import Frozen
from gatepost.domain.geometry import PixelBox


class Vehicle(Frozen):
    box: PixelBox
    score: float
    type: str
    colour: str | None = None
    """The paint as this frame shows it, as #rrggbb. None in a greyscale frame."""


class Character(Frozen):
    probabilities: dict[str, float] = Field(alias="chances")
    """Whatever the reader thought that it might be. The empty string is no character at all."""


class Plate(Frozen):
    text: str
    score: float
    """That of the least certain character."""
    box: PixelBox


class PlateRead(Plate):
    characters: list[Character]


class Windshield(Frozen):
    box: PixelBox


class Sticker(Frozen):
    box: PixelBox
    score: float


class Permit(Frozen):
    design: str
    score: float
    box: PixelBox


class MakeModel(Frozen):
    make: str
    model: str
    score: float


class Appearance(Frozen):
    candidates: list[MakeModel] = []
    """Likeliest first. What their scores leave is the probability of a model that the site has not learned."""
    embedding: list[int] = Field(default=[], alias="likeness")
    """A direction that one vehicle keeps from visit to visit."""
    network: str = ""
    """The fingerprint of the network that it came from."""


class FrameAnalysis(Frozen):
    vehicle: Vehicle | None = None
    plate: PlateRead | None = None
    windshield: Windshield | None = None
    stickers: list[Sticker] = []
    permits: list[Permit] = []
    """Best first."""
    appearance: Appearance | None = Field(default=None, alias="looks")
    unanswered: list[str] = []
    """The models that failed."""
    models: dict[str, str] = {}
    """The version of each."""
    width: int = 0
    """The picture's, in pixels."""
    greyscale: bool = False
    dark: bool = False
    others: list[Vehicle] = []
    """The other vehicles in the lane."""
