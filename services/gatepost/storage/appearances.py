"""How each registered vehicle looked when it was last let in."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import bindparam, delete, insert
from sqlmodel import Session, col, select

from gatepost.domain.rules.context import PastAppearance
from gatepost.storage.prepared import run
from gatepost.storage.tables import AppearanceRow

KEPT, KEPT_FOR = 8, timedelta(days=90)
_INSERT = insert(AppearanceRow)
_OF_PLATE = (
    select(AppearanceRow.decision, AppearanceRow.data)
    .where(AppearanceRow.plate == bindparam("plate"), AppearanceRow.view == bindparam("view"))
    .order_by(col(AppearanceRow.time).desc())
)


def earlier_appearances(session: Session, plate: str, view: str) -> dict[UUID, PastAppearance]:
    """By decision, newest first."""
    rows = run(session, _OF_PLATE, plate=plate, view=view)
    return {decision: PastAppearance(**data) for decision, data in rows}


def remember(session: Session, decision: UUID, plate: str, view: str, seen: PastAppearance, now: datetime) -> None:
    if surplus := list(earlier_appearances(session, plate, view))[KEPT - 1 :]:
        session.exec(delete(AppearanceRow).where(col(AppearanceRow.decision).in_(surplus)))
    run(session, _INSERT, decision=decision, plate=plate, view=view, time=now, data=seen.model_dump())


def forget_appearances(session: Session, plate: str) -> int:
    return session.exec(delete(AppearanceRow).where(col(AppearanceRow.plate) == plate)).rowcount
