"""One camera's open passages, for the length of one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import update
from sqlmodel import Session, col, select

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
from gatepost.decision.store.site_settings import get_setting
from gatepost.decision.store.tables import CameraRow, PassageRow
from gatepost.reasons import Reason
from gatepost.sighting import Outcome

CLOCK_SLACK = timedelta(seconds=30)
"""More than a frame can wait for its turn."""
REMEMBERED_FOR = timedelta(seconds=10)
"""An ended passage is kept this long, so that a blink or a late frame cannot open the barrier for it again."""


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


def stored_passages(session: Session, camera: str) -> list[PassageRow]:
    return list(session.exec(select(PassageRow).where(PassageRow.camera == camera)))


@contextmanager
def manned_post(session: Session, finder: FactFinder, name: str, now: datetime) -> Iterator[Post]:
    """Callers for one camera take turns, in any number of processes: a write locks in SQLite and PostgreSQL alike."""
    session.exec(update(CameraRow).where(col(CameraRow.name) == name).values(name=name))
    camera = get_setting(session, Camera, name)
    ledger = Ledger(session, name, camera, get_setting(session, Gate, camera.gate), now)
    camera_row, rows = session.get_one(CameraRow, name), {row.id: row for row in stored_passages(session, name)}
    passages = {key: Passage.model_validate(row.state) for key, row in rows.items()}
    post = Post(ledger, finder, Health.model_validate(camera_row.health), passages)
    # Once our own clock has been set back, every new frame would seem older than the last and open nothing.
    set_back = (post.health.last_frame or now) - now > CLOCK_SLACK
    if set_back:
        post.health = Health()
    for key, passage in post.open_passages.items():
        if set_back or timed_out(passage, camera, now):
            post.end(key)
    yield post
    camera_row.health = post.health.model_dump(mode="json")
    for key, passage in passages.items():
        if key in rows and passage.ended and (set_back or now - passage.last_seen > REMEMBERED_FOR):
            session.delete(rows[key])
        elif not (key in rows and rows[key].state["ended"]):
            row = rows.get(key) or PassageRow(id=key, camera=name, state={})
            row.state = passage.model_dump(mode="json")
            session.add(row)
