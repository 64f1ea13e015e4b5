"""Decisions as the site records them."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from pydantic import NaiveDatetime

from gatepost.domain.decision import Answer, BarrierState, Decision
from gatepost.domain.frozen import Frozen
from gatepost.domain.reasons import Reason
from gatepost.domain.verdict import Outcome, Verdict


class EarlierEntry(Frozen):
    """The entry by which a vehicle was on site."""

    decision: UUID
    since: datetime


class Tally(Frozen):
    """What counting a decision changed, so that it can be undone. It holds no plate, which erasure would miss."""

    visitor_pass: UUID | None = None
    """The pass of which one entry was used."""
    displaced: EarlierEntry | None = None


class EntryThen(Frozen):
    """What the registry said of a vehicle when it was judged. It holds no plate and no name."""

    make: str | None = None
    model: str | None = None
    designs: list[str] = []
    """The permit designs of which it had to show one."""
    valid_from: NaiveDatetime | None = None
    valid_until: NaiveDatetime | None = None
    blocked: bool = False


@dataclass
class DecisionRecord:
    """The record of one passage, which later frames, the barrier and a guard add to.

    Assign a new value to a field to change it. A list that is changed in place is not saved.
    """

    id: UUID
    camera: str
    gate: str
    direction: str
    time: datetime
    camera_time: datetime | None = None
    outcome: Outcome = Outcome.PENDING
    """The verdict's outcome, unless a guard has overruled it."""
    verdict: Verdict | None = None
    """None until the first verdict is written."""
    holder: str | None = None
    """The holder of the registration or pass that it was judged by, as named at the time."""
    holder_id: UUID | None = None
    tags: str = ""
    """The verdict's search tags, from `gatepost.domain.search`."""
    other_reads: list[str] = field(default_factory=list)
    barrier: BarrierState | None = None
    barrier_error: str | None = None
    answer: Answer | None = None
    corrected_plate: str | None = None
    typed_corrected_plate: str | None = None
    version: int = 1
    late_alert: bool = False
    """Whether an alert has been raised since the decision was first shown to a guard."""
    other_cameras: list[str] = field(default_factory=list)
    tally: Tally | None = None
    """None unless the vehicle counts as having entered or left."""
    own_outcome: Outcome = Outcome.PENDING
    """What Gatepost decided before any guard did. `going_live.own_decision` sets it and the six below."""
    own_reason: str | None = None
    own_entry: EntryThen | None = None
    dark: bool = False
    """Whether the frame of that decision was dark or had no colour."""
    free_exit: bool = False
    stopped: datetime | None = None
    """When it was first held or denied."""
    waited: int | None = None
    """The seconds from then until it was first answered or let in."""

    @property
    def alerts(self) -> list[Reason]:
        return self.verdict.alerts if self.verdict else []

    @property
    def known_as(self) -> str | None:
        """The key of the plate that a guard, the registry or the camera gave the vehicle."""
        return self.corrected_plate or (self.verdict.known_as if self.verdict else None)

    @property
    def as_a_guard_sees_it(self) -> tuple[object, ...]:
        return self.outcome, self.verdict, self.answer, self.corrected_plate

    @property
    def plate(self) -> str | None:
        """The plate as it was read."""
        return self.verdict.plate.text if self.verdict and self.verdict.plate else None

    @property
    def registration(self) -> str | None:
        """The key of the registration that the vehicle was judged against."""
        return self.verdict.registered_plate if self.verdict else None

    def as_decision(self, verdict: Verdict | None = None) -> Decision:
        """Returns the decision that callers see, with a later frame's verdict in place of its own if one is given."""
        own = {name: value for name, value in vars(self).items() if name in Decision.model_fields}
        return Decision(**dict(self.verdict or ()) | own | {"id": str(self.id)} | dict(verdict or ()))
