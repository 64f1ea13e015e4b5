"""A site with one gate and a clock that the test turns."""

from datetime import datetime, timedelta
from itertools import count
from uuid import UUID

from sqlmodel import select

from gatepost.decision import guards
from gatepost.decision.outputs.pulses import claim_pulses, deliver_pulse
from gatepost.decision.rules.site import Camera, Gate
from gatepost.decision.service import DecisionService
from gatepost.decision.store.decisions import as_decision
from gatepost.decision.store.registrations import apply_import
from gatepost.decision.store.site_settings import change_setting
from gatepost.decision.store.tables import DecisionRow, LessonRow, PulseRow
from gatepost.sighting import Frame, Outcome

FULL = {"make": "Audi", "model": "A4", "permit": "staff"}


class Gatehouse:
    def __init__(self, settings, **camera):
        self.now, self._digests = datetime.fromisoformat("2027-03-10T12:00Z"), count()
        self.service = DecisionService(settings, lambda: self.now)
        self.transaction = self.service.database.transaction
        self.set(Camera, "gate", **camera)
        # Never called: tests that send pulses give it a real address.
        self.set(Gate, "gate", barrier={"kind": "http", "url": "http://relay.invalid"})
        with self.transaction() as session:
            session.merge(LessonRow(network="sticker_verifier", digest="", name=["staff"], png=b""))
        self.register("AB0123", **FULL)

    def set(self, model, name, **changes):
        with self.transaction() as session:
            return change_setting(session, model, name, changes, "a test")

    def register(self, plate, replace=False, **fields):
        with self.transaction() as session:
            return apply_import(session, [{"plate": plate, **fields}], replace)

    def add(self, row):
        with self.transaction() as session:
            session.add(row)

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def send(self, sighting, after=0.2, **frame):
        self.wait(after)
        fields = {"camera": "gate", "digest": str(next(self._digests))} | frame
        return self.service.decide(Frame(sighting=sighting, **fields)).decision

    def answer(self, decision, outcome, by="gatehouse"):
        with self.transaction() as session:
            return guards.answer(session, self.service.finder, UUID(decision.id), Outcome(outcome), by, "", self.now)

    def stored(self, table):
        with self.transaction() as session:
            return session.exec(select(table)).all()

    @property
    def decisions(self):
        return [as_decision(row) for row in sorted(self.stored(DecisionRow), key=lambda row: row.time)]

    @property
    def outcomes(self):
        return [each.outcome for each in self.decisions]

    @property
    def pulses(self):
        return len(self.stored(PulseRow))

    def deliver(self):
        for pulse in claim_pulses(self.service):
            deliver_pulse(self.service, pulse)
