"""A verdict as it is recorded for a passage, with what the barrier and the guard did."""

from datetime import datetime
from enum import StrEnum

from gatepost.domain.frozen import Frozen
from gatepost.domain.verdict import Outcome, Verdict


class BarrierState(StrEnum):
    WAITING = "waiting"
    OPENED = "opened"
    FAILED = "failed"
    SHADOW = "shadow"
    ALREADY_OPENED = "already_opened"
    VEHICLE_GONE = "vehicle_gone"


class Answer(Frozen):
    """A guard's answer."""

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
