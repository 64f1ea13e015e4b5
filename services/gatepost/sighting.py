"""What one frame shows, and the verdict on it. `proto/` mirrors these field for field."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from gatepost.reasons import CHECKS_IN_WORDS, IN_WORDS, Reason

FACTORS = ("plate", "permit", "make_model", "history")
PixelBox = tuple[int, int, int, int]
"""x0, y0, x1, y1 in the upright picture."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())


class Vehicle(Frozen):
    box: PixelBox
    score: float
    type: str
    colour: str | None = None
    """The paint as this frame shows it, as #rrggbb. None in a greyscale frame."""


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
    likeness: list[int] = []
    """A direction that one vehicle keeps from visit to visit."""
    network: str = ""
    """The fingerprint of the network that it came from."""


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
    models: dict[str, str] = {}
    """The version of each."""
    width: int = 0
    """The picture's, in pixels."""
    greyscale: bool = False
    dark: bool = False
    others: list[Vehicle] = []
    """The other vehicles in the lane."""


class CameraRead(Frozen):
    text: str
    score: float


class Frame(Frozen):
    """What a camera sent."""

    camera: str
    sighting: Sighting | None = None
    """None for a heartbeat or another event without a usable picture."""
    digest: str = ""
    """Of the picture's bytes."""
    age_seconds: float = 0
    """Since the request began to arrive. An age needs no agreement between the gateway's clock and the service's."""
    camera_time: str | None = None
    """ISO 8601. Without an offset, it is taken to be on the site's clock."""
    camera_read: CameraRead | None = None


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


class Outcome(StrEnum):
    ALLOW = "allow"
    REVIEW = "review"
    DENY = "deny"
    NONE = "none"
    PENDING = "pending"


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_SEEN = "not_seen"


class Verdict(Frozen):
    outcome: Outcome
    reasons: list[Reason] = []
    checks: dict[str, Result] = {}
    """Those that this gate and this registration call for."""
    alerts: list[Reason] = []
    registration: str | None = None
    """The plate of the registration that the vehicle was judged against."""
    vehicle: Vehicle | None = None
    plate: Plate | None = None
    windshield: Windshield | None = None
    stickers: list[Sticker] = []
    permit: Permit | None = None
    make_model: MakeModel | None = None
    models: dict[str, str] = {}
    width: int = 0
    """The picture's, in pixels."""

    @property
    def in_words(self) -> str:
        if self.reasons:
            return " ".join(IN_WORDS[reason] for reason in self.reasons)
        passed, unseen = (
            ", ".join(CHECKS_IN_WORDS[name] for name in FACTORS if self.checks.get(name) is result)
            for result in (Result.PASSED, Result.NOT_SEEN)
        )
        return (f"Passed: {passed}." if passed else "A free exit.") + (f" Not checked: {unseen}." if unseen else "")

    @property
    def known_as(self) -> str | None:
        return self.registration or (self.plate.text if self.plate else None)


class BarrierState(StrEnum):
    WAITING = "waiting"
    OPENED = "opened"
    FAILED = "failed"
    SHADOW = "shadow"
    ALREADY_OPENED = "already_opened"
    VEHICLE_GONE = "vehicle_gone"


class Answer(Frozen):
    """A guard's word."""

    by: str
    time: datetime
    overruled: Outcome
    note: str = ""


class Decision(Verdict):
    id: str | None = None
    """Shared by the frames of one passage. An empty lane has none."""
    camera: str
    gate: str
    direction: str
    time: datetime
    camera_time: datetime | None = None
    other_reads: list[str] = []
    """Sure reads in this passage that differed from its plate."""
    barrier: BarrierState | None = None
    barrier_error: str | None = None
    answer: Answer | None = None
    corrected_plate: str | None = None


class Ruling(Frozen):
    """The decision service's reply to a frame."""

    decision: Decision
    wants_picture: bool = False
    wants_snapshot: bool = False
    """The camera's latest frame, for drawing its lane on."""
    wants_sample: bool = False
    """The masked front, to learn its make and model from."""
    mode: str = "trigger"
