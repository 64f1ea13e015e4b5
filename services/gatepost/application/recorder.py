"""Writes a camera's decisions down, with all that follows from them: entries counted, pulses and messages queued."""

from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID, uuid4

from sqlalchemy import delete
from sqlmodel import Session, col

from gatepost.domain.decision import BarrierState
from gatepost.domain.rules.context import PolicyContext
from gatepost.domain.rules.passage import Passage
from gatepost.domain.rules.plate import spellings
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.storage.decisions import tags_of
from gatepost.storage.outbox import announce, queue_pulse
from gatepost.storage.tables import DecisionRow, PassRow, PresenceRow


@dataclass(frozen=True)
class DecisionRecorder:
    session: Session
    name: str
    camera: Camera
    gate: Gate
    now: datetime

    def new_row(self, camera_time: datetime | None) -> DecisionRow:
        """Stored only once a verdict is written to it."""
        return DecisionRow(
            # Given, since pydantic inspects a default's factory afresh for every row.
            id=uuid4(),
            other_reads=[],
            changed=datetime.now(UTC),
            camera=self.name,
            gate=self.camera.gate,
            direction=self.camera.direction,
            time=self.now,
            camera_time=camera_time,
            outcome=Outcome.PENDING,
            verdict={},
        )

    def row(self, decision: UUID) -> DecisionRow:
        return self.session.get_one(DecisionRow, decision)

    def write(self, row: DecisionRow, verdict: Verdict) -> bool:
        """Returns whether it was news. Otherwise the record stays with the frame whose picture it has."""
        earlier, fields = row.verdict, verdict.model_dump(mode="json")
        plate = verdict.plate.text if verdict.plate else None
        if plate == row.plate and all(earlier.get(name) == fields[name] for name in ("outcome", "reasons", "alerts")):
            return False
        row.outcome, row.verdict, row.plate, row.registration = verdict.outcome, fields, plate, verdict.registration
        row.tags = tags_of(verdict)
        self.session.add(row)
        if verdict.outcome not in {earlier.get("outcome"), Outcome.PENDING, Outcome.NONE}:
            announce(self.session, "decision.made", row, self.now)
        if set(verdict.alerts) - set(earlier.get("alerts", ())):
            announce(self.session, "alert.raised", row, self.now)
        return True

    def let_through(self, row: DecisionRow, passage: Passage, plate: str | None, context: PolicyContext) -> None:
        if passage.opened:
            row.barrier = BarrierState.ALREADY_OPENED if self.gate.barrier else None
        else:
            queue_pulse(self.session, row, self.gate, self.now)
        if plate and not passage.admitted:
            self._count(row, passage, plate, context)
        passage.opened = passage.admitted = True

    def _count(self, row: DecisionRow, passage: Passage, plate: str, context: PolicyContext) -> None:
        leaving = self.camera.direction == "exit"
        # A doubted read on the way out still frees its plate, unless it could be either of two that are on site.
        candidates = context.on_site.intersection(spellings(passage.plate))
        gone = next(iter(candidates)) if leaving and len(candidates) == 1 else plate
        self.session.exec(delete(PresenceRow).where(col(PresenceRow.plate) == gone))
        if leaving:
            return
        self.session.add(PresenceRow(decision=row.id, plate=plate, gate=row.gate, since=self.now))
        entry = context.registry.get(plate)
        if entry and entry.visitor_pass and entry.entries_left:
            self.session.get_one(PassRow, entry.visitor_pass).entries_left = entry.entries_left - 1
