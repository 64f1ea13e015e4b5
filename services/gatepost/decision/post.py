"""One camera's open passages, for the length of one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import bindparam, update
from sqlmodel import Session, col

from gatepost.decision.facts import FactFinder
from gatepost.decision.ledger import Ledger
from gatepost.decision.rules.facts import Facts
from gatepost.decision.rules.health import Health
from gatepost.decision.rules.history import view_of
from gatepost.decision.rules.passage import Passage
from gatepost.decision.rules.policy import held, judge
from gatepost.decision.rules.site import Camera, Gate
from gatepost.decision.rules.tracking import is_at_gate, timed_out
from gatepost.decision.store.appearances import earlier_appearances
from gatepost.decision.store.passages import drop_passage, save_passage, stored_passages
from gatepost.decision.store.prepared import run
from gatepost.decision.store.site_settings import get_setting
from gatepost.decision.store.tables import CameraRow
from gatepost.reasons import Reason
from gatepost.sighting import Outcome

CLOCK_SLACK = timedelta(seconds=30)
"""More than a frame can wait for its turn."""
REMEMBERED_FOR = timedelta(seconds=10)
"""An ended passage is kept this long, so that a blink or a late frame cannot open the barrier for it again."""
_SAVE_HEALTH = update(CameraRow).where(col(CameraRow.name) == bindparam("camera"))
_TAKE_TURN = _SAVE_HEALTH.values(name=CameraRow.name).returning(col(CameraRow.health))


class Post:
    def __init__(self, ledger: Ledger, finder: FactFinder, health: Health, passages: dict[UUID, Passage]) -> None:
        self.ledger, self.finder, self.health, self.passages = ledger, finder, health, passages
        self.camera, self.now = ledger.camera, ledger.now

    @property
    def open_passages(self) -> dict[UUID, Passage]:
        """The one seen last comes first."""
        found = ((key, each) for key, each in self.passages.items() if not each.ended)
        return dict(sorted(found, key=lambda item: item[1].latest.time, reverse=True))

    def at_gate(self, decision: UUID) -> bool:
        in_front = max(self.open_passages.items(), key=lambda item: item[1].last_seen, default=None)
        return in_front is not None and in_front[0] == decision and is_at_gate(in_front[1], self.camera, self.now)

    def facts(self, passage: Passage) -> Facts:
        session, seen = self.ledger.session, passage.latest.sighting
        facts = self.finder.about(session, passage.plate, self.now)
        views = {plate: view_of(entry, self.ledger.name, seen) for plate, entry in facts.registry.items()}
        return replace(
            facts,
            earlier={plate: [*earlier_appearances(session, plate, view).values()] for plate, view in views.items()},
            gate=self.ledger.gate,
            camera=self.camera,
            admitted=passage.admitted,
            looks_doubted=passage.looks_doubted,
        )

    def end(self, decision: UUID) -> None:
        """A passage that was still pending gets its final verdict, which opens nothing."""
        passage = self.passages[decision]
        passage.ended = True
        if passage.outcome is Outcome.PENDING:
            verdict = judge(passage.evidence(), self.facts(passage))
            if not passage.arrived:
                verdict = verdict.model_copy(update={"outcome": Outcome.NONE, "reasons": [Reason.NEVER_ARRIVED]})
            elif verdict.outcome is Outcome.ALLOW:
                verdict = held(verdict, Reason.LEFT)
            passage.outcome = verdict.outcome
            self.ledger.write(self.ledger.row(decision), verdict)


@contextmanager
def manned_post(session: Session, finder: FactFinder, name: str, now: datetime) -> Iterator[Post]:
    """Callers for one camera take turns, in any number of processes: a write locks in SQLite and PostgreSQL alike."""
    health = run(session, _TAKE_TURN, camera=name).scalar()
    camera = get_setting(session, Camera, name)
    ledger, stored = (
        Ledger(session, name, camera, get_setting(session, Gate, camera.gate), now),
        stored_passages(session, name),
    )
    post = Post(ledger, finder, Health.model_validate(health), {key: each.model_copy() for key, each in stored.items()})
    # Once our own clock has been set back, every new frame would seem older than the last and open nothing.
    set_back = (post.health.last_frame or now) - now > CLOCK_SLACK
    if set_back:
        post.health = Health()
    for key, passage in post.open_passages.items():
        if set_back or timed_out(passage, camera, now):
            post.end(key)
    yield post
    if (changed := post.health.model_dump(mode="json")) != health:
        run(session, _SAVE_HEALTH, camera=name, health=changed)
    for key, passage in post.passages.items():
        if key in stored and passage.ended and (set_back or now - passage.last_seen > REMEMBERED_FOR):
            drop_passage(session, key)
        elif key not in stored or (not stored[key].ended and vars(passage) != vars(stored[key])):
            save_passage(session, name, key, passage, new=key not in stored)
