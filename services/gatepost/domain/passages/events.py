"""What can happen to a passage, and the effects that `machine.step` asks for in return."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from gatepost.domain.decision import BarrierState
from gatepost.domain.passages.evidence import Evidence, Observation
from gatepost.domain.passages.passage import Passage
from gatepost.domain.verdict import Outcome, Verdict


class Ruling(NamedTuple):
    """What the rules say of a passage's evidence."""

    verdict: Verdict
    pictured: str | None = None
    """The digest of the frame whose boxes the verdict has."""
    doubted_by: tuple[str, ...] = ()
    """The cameras whose view contradicts the registered make or model."""


@dataclass(frozen=True)
class Seen:
    """A frame has added to the evidence, of which it is the latest."""

    evidence: Evidence
    ruling: Ruling
    wait_until: datetime | None = None
    """Until when a first verdict may wait, if a camera of the lane has yet to show this vehicle."""
    one_off: bool = False
    """Its read is sure, and one character off."""


@dataclass(frozen=True)
class Glimpsed:
    """A frame shows a vehicle in this one's place, but does not say that it is this one."""

    frame: Observation
    one_off: bool = False
    partly_read: bool = False
    """What shows of its plate fits."""


@dataclass(frozen=True)
class Recognised:
    """Its plate is that of a passage moments ago, so this may be the rest of the same visit."""

    earlier: Passage
    alike: bool


@dataclass(frozen=True)
class WaitOver:
    """The lane's other cameras have had their time."""

    ruling: Ruling


@dataclass(frozen=True)
class Answered:
    """A guard has allowed or denied it."""

    outcome: Outcome
    verdict: Verdict
    at_gate: bool
    time: datetime


@dataclass(frozen=True)
class JudgedAgain:
    """A guard has corrected its plate, which the evidence now holds, or it has been blocked since its last frame."""

    evidence: Evidence
    verdict: Verdict
    outcome: Outcome
    """The outcome that is on record."""
    answered: bool


@dataclass(frozen=True)
class PulseLost:
    """Its pulse surely did not open the barrier."""

    time: datetime


@dataclass(frozen=True)
class PulseLate:
    """Its pulse grew too old while we were busy, and the vehicle is still there."""


@dataclass(frozen=True)
class Gone:
    """The vehicle is no longer in the lane. An undecided one comes with its final verdict."""

    verdict: Verdict | None = None


Event = Seen | Glimpsed | Recognised | WaitOver | Answered | JudgedAgain | PulseLost | PulseLate | Gone


@dataclass(frozen=True)
class Record:
    """Write a verdict to the decision."""

    verdict: Verdict
    outcome: Outcome | None = None
    """An outcome that stands in place of the verdict's own."""
    by_staff: bool = False
    """Whether to write it even if only its checks differ."""


@dataclass(frozen=True)
class NoteRead:
    """Note a sure read that differs from the passage's plate."""

    text: str


@dataclass(frozen=True)
class NoteBarrier:
    """Note why no pulse is sent."""

    state: BarrierState


@dataclass(frozen=True)
class Open:
    """Queue one pulse."""


@dataclass(frozen=True)
class Count:
    """Put a plate on site or take it off, and use its pass, in place of whatever this decision counted before."""

    plate: str | None


@dataclass(frozen=True)
class GiveBack:
    """Undo what this decision counted."""


@dataclass(frozen=True)
class Learn:
    """Learn from what these cameras saw of a vehicle that the rules allowed."""

    verdict: Verdict
    cameras: tuple[str, ...]


Effect = Record | NoteRead | NoteBarrier | Open | Count | GiveBack | Learn
