"""A site with one gate and a clock that the test turns."""

from datetime import datetime, timedelta
from itertools import count
from uuid import UUID

from sqlmodel import select

from gatepost.application import guards
from gatepost.application.decisions import get_decision
from gatepost.application.imports import apply_import
from gatepost.application.passages import conclude, decide
from gatepost.application.passes import issue_pass
from gatepost.application.pulses import claim_pulses, deliver_pulse
from gatepost.application.site import Site
from gatepost.application.site_settings import change_setting
from gatepost.domain.imports.planning import Listing
from gatepost.domain.messages import ConcludeRequest, DecideRequest
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.verdict import Outcome
from gatepost.storage.enrolment_tables import ExampleRow
from gatepost.storage.tables import DecisionRow, PassRow, PresenceRow, PulseRow
from support.databases import start_migrated

FULL = {"make": "Audi", "model": "A4", "permit": "staff"}


class Gatehouse:
    def __init__(self, settings, **camera):
        self.now, self._digests = datetime.fromisoformat("2027-03-10T12:00Z"), count()
        start_migrated(settings)
        self.site = Site(settings, lambda: self.now)
        self.transaction = self.site.transaction
        self.set(Camera, "gate", **camera)
        # Never called: tests that send pulses give it a real address.
        self.set(Gate, "gate", barrier={"kind": "http", "url": "http://relay.invalid"})
        with self.transaction() as session:
            session.merge(ExampleRow(network="sticker_verifier", digest="", name=["staff"], png=b""))
        self.register("AB0123", **FULL)

    def set(self, model, name, **changes):
        return change_setting(self.site, model, name, changes, "a test")

    def register(self, plate, replace=False, **fields):
        return apply_import(self.site, Listing([{"plate": plate, **fields}], replace=replace), "a test", force=True)

    def add(self, row):
        with self.transaction() as session:
            session.add(row)

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def send(self, analysis, after=0.2, **frame):
        self.wait(after)
        fields = {"camera": "gate", "digest": str(next(self._digests))} | frame
        return decide(self.site, DecideRequest(analysis=analysis, **fields)).decision

    def stand(self, analysis, after=0.2, **frame):
        """A stream must see a vehicle stand before it judges it."""
        self.send(analysis, after, **frame)
        return self.send(analysis, 1, **frame)

    def together(self, after=300, **by_camera):
        """One frame from each of these cameras in the same moment. Gives the answers as a gateway would."""
        self.wait(after)
        requests = [
            DecideRequest(camera=camera, analysis=analysis, digest=str(next(self._digests)))
            for camera, analysis in by_camera.items()
        ]
        responses = [decide(self.site, each) for each in requests]
        self.wait(max(each.wait_seconds for each in responses))
        return [
            conclude(
                self.site, ConcludeRequest(camera=sent.camera, decision=got.decision.id, digest=sent.digest)
            ).decision
            if got.wait_seconds
            else got.decision
            for sent, got in zip(requests, responses, strict=True)
        ]

    def answer(self, decision, outcome, by="gatehouse", **more):
        return guards.answer_decision(self.site, UUID(decision.id), Outcome(outcome), "", by, **more)

    def correct(self, decision, plate):
        return guards.correct_plate(self.site, UUID(decision.id), plate, "gatehouse")

    def issue_pass(self, plate, entries=1):
        fields = dict.fromkeys(("holder", "group", "valid_from", "valid_until"))
        return issue_pass(self.site, plate, entries=entries, by="a test", **fields)

    @property
    def entries_left(self):
        return [row.entries_left for row in self.stored(PassRow)]

    @property
    def on_site(self):
        return sorted(row.plate for row in self.stored(PresenceRow))

    def stored(self, table):
        with self.transaction() as session:
            return session.exec(select(table)).all()

    @property
    def decisions(self):
        return [get_decision(self.site, row.id) for row in sorted(self.stored(DecisionRow), key=lambda row: row.time)]

    @property
    def outcomes(self):
        return [each.outcome for each in self.decisions]

    @property
    def pulses(self):
        return len(self.stored(PulseRow))

    def deliver(self):
        for pulse in claim_pulses(self.site):
            deliver_pulse(self.site, pulse)
