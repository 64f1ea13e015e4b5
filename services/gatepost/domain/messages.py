"""What a gateway and the decision service exchange. `proto/` mirrors these field for field."""

from dataclasses import dataclass

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.decision import Decision
from gatepost.domain.frozen import Frozen
from gatepost.domain.lane import Lane


@dataclass(frozen=True)
class CameraContext:
    revision: str
    heads: dict[str, bytes]
    """By network. Empty when the gateway already has this revision."""
    lane: Lane
    decided: list[str]
    """The open passages that have their answer, so that more evidence would change nothing."""


@dataclass(frozen=True)
class EvidenceImage:
    """A picture, as that decision's evidence, that camera's snapshot, or both."""

    decision: str
    jpeg: bytes
    camera: str = ""
    front: bytes = b""
    """The masked front as a PNG, if the response asked for a sample."""


class CameraRead(Frozen):
    text: str
    score: float


class DecideRequest(Frozen):
    """What a camera sent."""

    camera: str
    analysis: FrameAnalysis | None = None
    """None for a heartbeat or another event without a usable picture."""
    digest: str = ""
    """Of the picture's bytes."""
    age_seconds: float = 0
    """Since the request began to arrive. An age needs no agreement between the gateway's clock and the service's."""
    camera_time: str | None = None
    """ISO 8601. Without an offset, it is taken to be on the site's clock."""
    camera_read: CameraRead | None = None


class DecideResponse(Frozen):
    """The decision service's reply to a frame."""

    decision: Decision
    wants_picture: bool = False
    wants_snapshot: bool = False
    """The camera's latest frame, for drawing its lane on."""
    wants_sample: bool = False
    """The masked front, to learn its make and model from."""
    mode: str = "trigger"
