"""Stores the effects of a passage's steps: its record, its pulse, what it counts and what is learned from it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import assert_never
from uuid import UUID

from gatepost.application import tallies
from gatepost.application.announcements import announce, notify
from gatepost.application.learning import learn_from
from gatepost.application.policy_context import PolicyContextLoader
from gatepost.domain.decision import BarrierState
from gatepost.domain.going_live.own_decision import note_own_verdict
from gatepost.domain.outbox import PULSE_LIFE, Pulse
from gatepost.domain.passages.events import Count, Effect, GiveBack, Learn, NoteBarrier, NoteRead, Open, Record
from gatepost.domain.passages.passage import Passage
from gatepost.domain.plate_keys import match_key
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.context import PolicyContext
from gatepost.domain.rules.site import Gate
from gatepost.domain.rules.validity import lapse
from gatepost.domain.search import tags_of
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.storage.database import Transaction
from gatepost.storage.decisions import add_record, find_record, get_record, update_record
from gatepost.storage.outbox import add_pulse
from gatepost.storage.passes import holder_of_pass
from gatepost.storage.registrations import registered_alike
from gatepost.storage.site_settings import find_setting
from gatepost.vision.labels import VEHICLE_TREE, lineage

HELD = {Outcome.REVIEW, Outcome.DENY}
GONE = {Reason.REPLAYED, Reason.LEFT, Reason.NEVER_ARRIVED}
MAX_OTHER_READS = 10
"""The most differing reads that a decision lists. Chosen by judgement."""


def _judged_by(verdict: Verdict) -> tuple[str | None, str | None]:
    return verdict.registered_plate, verdict.visitor_pass


def _says_the_same(earlier: Verdict, verdict: Verdict) -> bool:
    """A read that wobbles is news only if it is better, or a guard's page would never stand still."""
    old, new = earlier.plate, verdict.plate
    better_read = new and (old is None or (new.text != old.text and (new.score >= old.score or old.cut)))
    said = [(each.reasons, each.alerts, _judged_by(each)) for each in (earlier, verdict)]
    return said[0] == said[1] and not better_read


@dataclass
class EffectHandler:
    """Hands out decision records during a transaction, changes them as effects say, and stores them at its end."""

    transaction: Transaction
    context_loader: PolicyContextLoader
    contexts: Callable[[Passage], Mapping[str, PolicyContext]]
    """Loads the context of each of a passage's cameras."""
    now: datetime
    samples_wanted: set[str] = field(default_factory=set)
    """The digests of the frames whose vehicle's front is worth learning its model from."""
    _records: dict[UUID, DecisionRecord] = field(default_factory=dict)
    _as_read: dict[UUID, DecisionRecord] = field(default_factory=dict)

    def add(self, record: DecisionRecord) -> None:
        self._records[record.id] = record

    def record(self, decision: UUID) -> DecisionRecord:
        """Returns a record, which is the same object each time."""
        if decision not in self._records:
            self._as_read[decision] = get_record(self.transaction, decision)
            self._records[decision] = replace(self._as_read[decision])
        return self._records[decision]

    def has_new_verdict(self, decision: UUID) -> bool:
        return decision not in self._as_read or self._as_read[decision].verdict is not self._records[decision].verdict

    def handle(self, passage: Passage, effects: Sequence[Effect]) -> None:
        record = self.record(passage.id)
        record.other_cameras = sorted({*record.other_cameras, *passage.sightings} - {record.camera})
        for effect in effects:
            match effect:
                case Record():
                    if self._write(record, effect) and effect.outcome is None:
                        self._note_own_verdict(record, passage, effect.verdict)
                        if record.outcome in HELD:  # Its looks are kept too, for staff to say whose it is.
                            self._learn(record, passage, effect.verdict, passage.sightings)
                case NoteRead():
                    record.other_reads = [*dict.fromkeys([*record.other_reads, effect.text])][:MAX_OTHER_READS]
                case NoteBarrier():
                    self._note_barrier(record, effect.state)
                    self._inherit_failure(record, passage)
                case Open():
                    self._open(record)
                case Count():
                    if not self._gate(record).shadow:
                        tallies.count(
                            self.transaction, record, passage, effect.plate, self._context(record, passage), self.now
                        )
                case GiveBack():
                    tallies.give_back(self.transaction, record)
                case Learn():
                    self._learn(record, passage, effect.verdict, effect.cameras)
                case _:
                    assert_never(effect)

    def _note_own_verdict(self, record: DecisionRecord, passage: Passage, verdict: Verdict) -> None:
        entry, plate = None, verdict.registered_plate
        if plate and verdict.outcome is not Outcome.PENDING:
            entry = self.context_loader.governing_entries(self.transaction, [match_key(plate)], self.now).get(plate)
        note_own_verdict(record, verdict, passage.evidence.latest.analysis, entry, self.now)

    def _learn(self, record: DecisionRecord, passage: Passage, verdict: Verdict, cameras: Collection[str]) -> None:
        if verdict.registered_plate:
            contexts = {name: each for name, each in self.contexts(passage).items() if name in cameras}
            self.samples_wanted |= learn_from(self.transaction, record, passage, verdict, contexts, self.now)

    def _gate(self, record: DecisionRecord) -> Gate:
        return find_setting(self.transaction, Gate, record.gate) or Gate()

    def _context(self, record: DecisionRecord, passage: Passage) -> PolicyContext:
        entering = record.gate if record.direction == "entry" else None
        return self.context_loader.load(self.transaction, passage.evidence.plate_to_judge, self.now, entering)

    def _write(self, record: DecisionRecord, effect: Record) -> bool:
        """Unless a verdict says something new, the record keeps that of the frame whose picture it has."""
        verdict, outcome = effect.verdict, effect.outcome or effect.verdict.outcome
        if (
            record.verdict
            and outcome is record.outcome
            and _says_the_same(record.verdict, verdict)
            and not effect.by_staff
        ):
            return False
        if record.verdict is None or _judged_by(record.verdict) != _judged_by(verdict):
            record.holder, record.holder_id = self._holder(verdict, record.time)
        record.outcome, record.verdict = outcome, verdict
        record.tags = tags_of(verdict, lineage(VEHICLE_TREE, verdict.vehicle.type if verdict.vehicle else None))
        return True

    def _holder(self, verdict: Verdict, time: datetime) -> tuple[str | None, UUID | None]:
        """A pass names the holder, unless the vehicle has a valid registration that does."""
        plate = verdict.registered_plate
        entry = registered_alike(self.transaction, plate).get(plate) if plate else None
        if verdict.visitor_pass and (
            not entry or not entry.holder or lapse(entry, self.context_loader.wall_clock(time))
        ):
            return holder_of_pass(self.transaction, UUID(verdict.visitor_pass)), None
        return (entry.holder, entry.holder_id) if entry else (None, None)

    def _note_barrier(self, record: DecisionRecord, state: BarrierState) -> None:
        """A gate that opens nothing says so, in place of saying that its barrier is or will be open."""
        gate, record.barrier_error = self._gate(record), None
        if state is BarrierState.VEHICLE_GONE or (gate.barrier and not gate.shadow):
            record.barrier = state
        else:
            record.barrier = BarrierState.SHADOW if gate.shadow else None

    def _inherit_failure(self, record: DecisionRecord, passage: Passage) -> None:
        """A passage that relies on an earlier one's pulse must not say that the barrier opened if that pulse failed."""
        if record.barrier is BarrierState.ALREADY_OPENED and passage.grant:
            earlier = find_record(self.transaction, passage.grant.decision)
            if earlier and earlier.barrier is BarrierState.FAILED:
                record.barrier, record.barrier_error = earlier.barrier, earlier.barrier_error

    def _open(self, record: DecisionRecord) -> None:
        self._note_barrier(record, BarrierState.WAITING)
        if record.barrier is BarrierState.WAITING:
            add_pulse(self.transaction, Pulse(record.gate, self.now + PULSE_LIFE, record.id))

    def _waits_for_a_guard(self, record: DecisionRecord) -> bool:
        """Nobody waits at a gate in shadow mode, and nobody is told of a vehicle that is known to be gone."""
        if record.outcome is not Outcome.REVIEW or record.verdict is None:
            return False
        return GONE.isdisjoint(record.verdict.reasons) and not self._gate(record).shadow

    def save(self) -> None:
        """Stores the records, each with a new version if a guard would see a change, and queues the news of them."""
        for key, record in self._records.items():
            earlier = self._as_read.get(key)
            new_alerts = {*record.alerts} - {*(earlier.alerts if earlier else ())}
            if earlier is None:
                add_record(self.transaction, record)
            else:
                record.version += record.as_a_guard_sees_it != earlier.as_a_guard_sees_it
                record.late_alert |= bool(new_alerts) and earlier.outcome is not Outcome.PENDING
                update_record(self.transaction, earlier, record)
            news = earlier is None or (earlier.outcome, earlier.answer) != (record.outcome, record.answer)
            if news and record.outcome not in {Outcome.PENDING, Outcome.NONE}:
                announce(self.transaction, "decision.made", record, self.now)
            if new_alerts:
                announce(self.transaction, "alert.raised", record, self.now)
                notify(self.transaction, "alert.raised", record, self.now)
            if news and self._waits_for_a_guard(record):
                notify(self.transaction, "review.waiting", record, self.now)
