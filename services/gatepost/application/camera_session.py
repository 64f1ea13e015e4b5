"""One camera's open passages, for the length of one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from gatepost.application.policy_context import PolicyContextLoader
from gatepost.application.recorder import DecisionRecorder
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PolicyContext
from gatepost.domain.rules.health import Health
from gatepost.domain.rules.history import view_of
from gatepost.domain.rules.passage import Passage
from gatepost.domain.rules.plate import may_be
from gatepost.domain.rules.plate_camera import is_plate_camera
from gatepost.domain.rules.policy import held, judge
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.rules.tracking import is_at_gate, timed_out
from gatepost.domain.verdict import Outcome
from gatepost.storage.appearances import earlier_appearances
from gatepost.storage.cameras import lock_camera, save_health
from gatepost.storage.database import Transaction
from gatepost.storage.passages import drop_passage, save_passage, stored_passages
from gatepost.storage.site_settings import get_setting

CLOCK_SLACK = timedelta(seconds=30)
"""How far our clock may seem to go back, which is more than a frame can wait for the lock. Chosen by judgement."""
REMEMBERED_FOR = timedelta(seconds=10)
"""How long an ended passage is kept, so that a late frame cannot open the barrier again. Chosen by judgement."""


class CameraSession:
    """A camera's passages and health while the camera is locked. Changes to them are saved when the session ends."""

    def __init__(
        self,
        recorder: DecisionRecorder,
        context_loader: PolicyContextLoader,
        health: Health,
        passages: dict[UUID, Passage],
    ) -> None:
        self.recorder, self.context_loader, self.health, self.passages = recorder, context_loader, health, passages
        self.camera, self.now = recorder.camera, recorder.now

    @property
    def open_passages(self) -> dict[UUID, Passage]:
        """The passages that have not ended, with the one that was seen last first."""
        found = ((key, each) for key, each in self.passages.items() if not each.ended)
        return dict(sorted(found, key=lambda item: item[1].latest.time, reverse=True))

    def at_gate(self, decision: UUID) -> bool:
        """Returns whether this decision's vehicle is the one that stands at the barrier now."""
        in_front = max(self.open_passages.items(), key=lambda item: item[1].last_seen, default=None)
        return in_front is not None and in_front[0] == decision and is_at_gate(in_front[1], self.camera, self.now)

    def policy_context(self, passage: Passage) -> PolicyContext:
        """Loads what the rules need to judge a passage at this camera."""
        transaction, seen = self.recorder.transaction, passage.latest.analysis
        context = self.context_loader.load(transaction, passage.plate, self.now)
        views = {plate: view_of(entry, self.recorder.name, seen) for plate, entry in context.registry.items()}
        return replace(
            context,
            earlier={plate: [*earlier_appearances(transaction, plate, view).values()] for plate, view in views.items()},
            gate=self.recorder.gate,
            camera=self.camera,
            plate_camera=is_plate_camera(self.camera, self.health.arrivals, seen.greyscale),
            admitted=passage.admitted,
            admitted_as=passage.admitted_as,
            appearance_doubted=passage.appearance_doubted,
        )

    def takes_for_a_sign(self, analysis: FrameAnalysis) -> bool:
        """Returns whether a plate with no vehicle is to be passed over. In a stream, a sign would never leave."""
        plate = analysis.plate
        if plate is None or analysis.vehicle or analysis.unanswered or self.camera.mode != "stream":
            return False
        if is_plate_camera(self.camera, self.health.arrivals, analysis.greyscale):
            return False
        arrived = any(may_be(plate) & may_be(each.plate) for each in self.open_passages.values())
        return not arrived and not self.context_loader.load(self.recorder.transaction, plate, self.now).registry

    def end(self, decision: UUID) -> None:
        """Ends a passage. If it was still pending, it gets its final verdict, which opens nothing."""
        passage = self.passages[decision]
        passage.ended = True
        if passage.outcome is Outcome.PENDING:
            verdict = judge(passage.evidence(), self.policy_context(passage))
            if not passage.arrived:
                verdict = verdict.model_copy(update={"outcome": Outcome.NONE, "reasons": [Reason.NEVER_ARRIVED]})
            elif verdict.outcome is Outcome.ALLOW:
                verdict = held(verdict, Reason.LEFT)
            passage.outcome = verdict.outcome
            self.recorder.write(self.recorder.record(decision), verdict)


@contextmanager
def open_camera_session(
    transaction: Transaction, context_loader: PolicyContextLoader, name: str, now: datetime
) -> Iterator[CameraSession]:
    """Locks a camera, loads its passages and ends those that have timed out. On leaving, it saves what changed.

    The lock is in the database, so callers for one camera take turns in any number of processes.
    """
    health = lock_camera(transaction, name)
    camera = get_setting(transaction, Camera, name)
    recorder = DecisionRecorder(transaction, name, camera, get_setting(transaction, Gate, camera.gate), now)
    stored = stored_passages(transaction, name)
    camera_session = CameraSession(
        recorder,
        context_loader,
        health.model_copy(),
        {key: each.model_copy() for key, each in stored.items()},
    )
    # Once our own clock has been set back, every new frame would seem older than the last and open nothing.
    set_back = (camera_session.health.last_frame or now) - now > CLOCK_SLACK
    if set_back:
        camera_session.health = Health()
    for key, passage in camera_session.open_passages.items():
        if set_back or timed_out(passage, camera, now):
            camera_session.end(key)
    yield camera_session
    recorder.save()
    if vars(camera_session.health) != vars(health):
        save_health(transaction, name, camera_session.health)
    for key, passage in camera_session.passages.items():
        if key in stored and passage.ended and (set_back or now - passage.last_seen > REMEMBERED_FOR):
            drop_passage(transaction, key)
        elif key not in stored or (not stored[key].ended and vars(passage) != vars(stored[key])):
            save_passage(transaction, name, key, passage, new=key not in stored)
