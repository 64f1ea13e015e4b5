"""A verdict as it is recorded for a passage, with what the barrier and the guard did."""

from datetime import datetime
from enum import StrEnum
from typing import Self
from uuid import UUID

from gatepost.domain.frozen import Frozen
from gatepost.domain.verdict import Outcome, Verdict

STAFF_ONLY = {"holder", "holder_id"}
"""The fields of a decision that cameras and webhooks do not get. A null would say that there is no holder."""


class BarrierState(StrEnum):
    """What became of the command to open the barrier."""

    WAITING = "waiting"
    OPENED = "opened"
    FAILED = "failed"
    SHADOW = "shadow"
    ALREADY_OPENED = "already_opened"
    VEHICLE_GONE = "vehicle_gone"


class Answer(Frozen):
    """A guard's answer to a vehicle that was held or denied."""

    by: str
    time: datetime
    overruled: Outcome
    note: str = ""
    outcome: Outcome | None = None
    """What the guard answered. Where it is null, that is the decision's outcome."""


class Decision(Verdict):
    """The recorded verdict on one passage, with where and when it was made."""

    id: str | None = None
    """The id that the frames of one passage share. An empty lane has none."""
    version: int = 1
    """It goes up with each change that a guard would see. An answer names the version that it is to."""
    camera: str
    other_cameras: list[str] = []
    """The further cameras of the lane that saw this vehicle."""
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
    typed_corrected_plate: str | None = None
    holder: str | None = None
    """The holder of the registration or pass at the time. Cameras and webhooks are not told."""
    holder_id: UUID | None = None

    def without_holder(self) -> Self:
        return self.model_copy(update=dict.fromkeys(STAFF_ONLY))

    @property
    def shown_plate(self) -> str | None:
        """The plate as people know it: a guard's correction, or else the registration's, or else the read."""
        return self.typed_corrected_plate or self.corrected_plate or self.typed_plate or self.known_as
