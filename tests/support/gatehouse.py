"""A site with one gate and a clock that the test turns."""

from datetime import datetime, timedelta
from itertools import count
from uuid import UUID

from sqlmodel import select

from gatepost.application import guards
from gatepost.application.service import DecisionService
from gatepost.domain.messages import DecideRequest
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.verdict import Outcome
from gatepost.outputs.pulses import claim_pulses, deliver_pulse
from gatepost.storage.decisions import as_decision
from gatepost.storage.registrations import apply_import
from gatepost.storage.site_settings import change_setting
from gatepost.storage.tables import DecisionRow, ExampleRow, PulseRow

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
            session.merge(ExampleRow(network="sticker_verifier", digest="", name=["staff"], png=b""))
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

    def send(self, analysis, after=0.2, **frame):
        self.wait(after)
        fields = {"camera": "gate", "digest": str(next(self._digests))} | frame
        return self.service.decide(DecideRequest(analysis=analysis, **fields)).decision

    def answer(self, decision, outcome, by="gatehouse"):
        with self.transaction() as session:
            return guards.answer(
                session, self.service.context_loader, UUID(decision.id), Outcome(outcome), by, "", self.now
            )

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
