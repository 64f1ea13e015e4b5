"""Records a camera's decisions, with all that follows from them: entries counted, pulses and messages queued."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID, uuid4

from gatepost.application.webhooks import announce
from gatepost.domain.decision import BarrierState
from gatepost.domain.outbox import PULSE_LIFE, Pulse
from gatepost.domain.plate_keys import match_key
from gatepost.domain.plates import Presence
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.context import PolicyContext
from gatepost.domain.rules.passage import Passage
from gatepost.domain.rules.plate import may_be
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.search import tags_of
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.storage.database import Transaction
from gatepost.storage.decisions import add_record, get_record, update_record
from gatepost.storage.outbox import add_pulse
from gatepost.storage.passes import set_entries_left
from gatepost.storage.presence import add_presence, delete_presence
from gatepost.vision.labels import VEHICLE_TREE, lineage


@dataclass(frozen=True)
class DecisionRecorder:
    """Hands out one camera's decision records during a transaction, and saves the changes to them at its end."""

    transaction: Transaction
    name: str
    camera: Camera
    gate: Gate
    now: datetime
    _records: dict[UUID, DecisionRecord] = field(default_factory=dict)
    _as_read: dict[UUID, DecisionRecord] = field(default_factory=dict)

    def new_record(self, camera_time: datetime | None) -> DecisionRecord:
        """Begins a record, which is stored only once a verdict is written to it."""
        return DecisionRecord(uuid4(), self.name, self.camera.gate, self.camera.direction, self.now, camera_time)

    def record(self, decision: UUID) -> DecisionRecord:
        """Returns a stored record, which is the same object each time."""
        if decision not in self._records:
            self._as_read[decision] = get_record(self.transaction, decision)
            self._records[decision] = replace(self._as_read[decision])
        return self._records[decision]

    def save(self) -> None:
        """Stores the new records and the changes to the others."""
        for key, record in self._records.items():
            if key in self._as_read:
                update_record(self.transaction, self._as_read[key], record)
            else:
                add_record(self.transaction, record)

    def write(self, record: DecisionRecord, verdict: Verdict) -> bool:
        """Writes a verdict if it says something new, and returns whether it did.

        Otherwise the record keeps the verdict of the frame whose picture it has.
        """
        earlier, plate = record.verdict, verdict.plate.text if verdict.plate else None
        said = verdict.outcome, verdict.reasons, verdict.alerts
        same_plate = (plate, verdict.registered_plate) == (record.plate, record.registration)
        if earlier and same_plate and (earlier.outcome, earlier.reasons, earlier.alerts) == said:
            return False
        record.outcome, record.verdict = verdict.outcome, verdict
        record.tags = tags_of(verdict, lineage(VEHICLE_TREE, verdict.vehicle.type if verdict.vehicle else None))
        self._records[record.id] = record
        if verdict.outcome not in {earlier.outcome if earlier else None, Outcome.PENDING, Outcome.NONE}:
            announce(self.transaction, "decision.made", record, self.now)
        if set(verdict.alerts) - set(earlier.alerts if earlier else ()):
            announce(self.transaction, "alert.raised", record, self.now)
        return True

    def let_through(self, record: DecisionRecord, passage: Passage, plate: str | None, context: PolicyContext) -> None:
        """Queues the barrier's pulse and counts the entry or exit, each only once for a passage."""
        if passage.opened:
            record.barrier = BarrierState.ALREADY_OPENED if self.gate.barrier else None
        elif self.gate.shadow:
            record.barrier = BarrierState.SHADOW
        elif self.gate.barrier:
            record.barrier = BarrierState.WAITING
            add_pulse(self.transaction, Pulse(record.gate, self.now + PULSE_LIFE, record.id))
        if plate and not passage.admitted:
            self._count(record, passage, plate, context)
        passage.opened = passage.admitted = True
        passage.admitted_as = plate

    def _count(self, record: DecisionRecord, passage: Passage, plate: str, context: PolicyContext) -> None:
        """Updates who is on site, and uses up one entry of a visitor pass."""
        entry = context.registry.get(plate)
        if self.camera.direction == "exit":
            # A doubted read on the way out still frees its plate, unless it could be either of two that are on site.
            rivals = {each for each in context.registry if entry and match_key(each) == entry.match_key} - {plate}
            candidates = [each for each in context.on_site - rivals if match_key(each) in may_be(passage.plate)]
            delete_presence(self.transaction, candidates[0] if len(candidates) == 1 else plate)
            return
        delete_presence(self.transaction, plate)
        typed = entry.typed_plate if entry else record.typed_corrected_plate or plate
        add_presence(
            self.transaction,
            Presence(decision=record.id, plate=plate, typed_plate=typed, gate=record.gate, since=self.now),
        )
        if entry and entry.visitor_pass and entry.entries_left:
            set_entries_left(self.transaction, entry.visitor_pass, entry.entries_left - 1)
