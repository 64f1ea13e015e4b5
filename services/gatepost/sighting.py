"""What one frame shows, and the verdict on it. `proto/` mirrors these field for field."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from gatepost.reasons import Reason

PixelBox = tuple[int, int, int, int]
"""x0, y0, x1, y1 in the upright picture."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())


class Vehicle(Frozen):
    box: PixelBox
    score: float
    type: str


class Character(Frozen):
    chances: dict[str, float]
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


class Looks(Frozen):
    candidates: list[MakeModel] = []
    """Likeliest first. What their scores leave is the chance of a model that the site has not learned."""


class Sighting(Frozen):
    vehicle: Vehicle | None = None
    plate: PlateRead | None = None
    windshield: Windshield | None = None
    stickers: list[Sticker] = []
    permits: list[Permit] = []
    """Best first."""
    looks: Looks | None = None
    unanswered: list[str] = []
    """The models that failed."""


class Outcome(StrEnum):
    ALLOW = "allow"
    REVIEW = "review"
    DENY = "deny"
    NONE = "none"


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_SEEN = "not_seen"
    NOT_NEEDED = "not_needed"


class Verdict(Frozen):
    outcome: Outcome
    reasons: list[Reason] = []
    checks: dict[str, Result] = {}
    registration: str | None = None
    """The plate of the registration that the vehicle was judged against."""
    vehicle: Vehicle | None = None
    plate: Plate | None = None
    stickers: list[Sticker] = []
    permit: Permit | None = None
    make_model: MakeModel | None = None


class Decision(Verdict):
    id: str | None = None
    """Shared by the frames of one passage. An empty lane has none."""
    camera: str
    time: datetime
