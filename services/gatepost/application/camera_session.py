"""One camera's open passages, for the length of one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import bindparam, update
from sqlmodel import Session, col

from gatepost.application.policy_context import PolicyContextLoader
from gatepost.application.recorder import DecisionRecorder
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PolicyContext
from gatepost.domain.rules.health import Health
from gatepost.domain.rules.history import view_of
from gatepost.domain.rules.passage import Passage
from gatepost.domain.rules.policy import held, judge
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.rules.tracking import is_at_gate, timed_out
from gatepost.domain.verdict import Outcome
from gatepost.storage.appearances import earlier_appearances
from gatepost.storage.passages import drop_passage, save_passage, stored_passages
from gatepost.storage.prepared import run
from gatepost.storage.site_settings import get_setting
from gatepost.storage.tables import CameraRow

CLOCK_SLACK = timedelta(seconds=30)
"""More than a frame can wait for its turn."""
REMEMBERED_FOR = timedelta(seconds=10)
"""An ended passage is kept this long, so that a blink or a late frame cannot open the barrier for it again."""
_SAVE_HEALTH = update(CameraRow).where(col(CameraRow.name) == bindparam("camera"))
_TAKE_TURN = _SAVE_HEALTH.values(name=CameraRow.name).returning(col(CameraRow.health))


class CameraSession:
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
        """The one seen last comes first."""
        found = ((key, each) for key, each in self.passages.items() if not each.ended)
        return dict(sorted(found, key=lambda item: item[1].latest.time, reverse=True))

    def at_gate(self, decision: UUID) -> bool:
        in_front = max(self.open_passages.items(), key=lambda item: item[1].last_seen, default=None)
        return in_front is not None and in_front[0] == decision and is_at_gate(in_front[1], self.camera, self.now)

    def policy_context(self, passage: Passage) -> PolicyContext:
        session, seen = self.recorder.session, passage.latest.analysis
        context = self.context_loader.load(session, passage.plate, self.now)
        views = {plate: view_of(entry, self.recorder.name, seen) for plate, entry in context.registry.items()}
        return replace(
            context,
            earlier={plate: [*earlier_appearances(session, plate, view).values()] for plate, view in views.items()},
            gate=self.recorder.gate,
            camera=self.camera,
            admitted=passage.admitted,
            appearance_doubted=passage.appearance_doubted,
        )

    def end(self, decision: UUID) -> None:
        """A passage that was still pending gets its final verdict, which opens nothing."""
        passage = self.passages[decision]
        passage.ended = True
        if passage.outcome is Outcome.PENDING:
            verdict = judge(passage.evidence(), self.policy_context(passage))
            if not passage.arrived:
                verdict = verdict.model_copy(update={"outcome": Outcome.NONE, "reasons": [Reason.NEVER_ARRIVED]})
            elif verdict.outcome is Outcome.ALLOW:
                verdict = held(verdict, Reason.LEFT)
            passage.outcome = verdict.outcome
            self.recorder.write(self.recorder.row(decision), verdict)


@contextmanager
def open_camera_session(
    session: Session, context_loader: PolicyContextLoader, name: str, now: datetime
) -> Iterator[CameraSession]:
    """Callers for one camera take turns, in any number of processes: a write locks in SQLite and PostgreSQL alike."""
    health = run(session, _TAKE_TURN, camera=name).scalar()
    camera = get_setting(session, Camera, name)
    recorder, stored = (
        DecisionRecorder(session, name, camera, get_setting(session, Gate, camera.gate), now),
        stored_passages(session, name),
    )
    camera_session = CameraSession(
        recorder,
        context_loader,
        Health.model_validate(health),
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
    if (changed := camera_session.health.model_dump(mode="json")) != health:
        run(session, _SAVE_HEALTH, camera=name, health=changed)
    for key, passage in camera_session.passages.items():
        if key in stored and passage.ended and (set_back or now - passage.last_seen > REMEMBERED_FOR):
            drop_passage(session, key)
        elif key not in stored or (not stored[key].ended and vars(passage) != vars(stored[key])):
            save_passage(session, name, key, passage, new=key not in stored)
