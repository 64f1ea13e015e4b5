"""The record of decisions."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import tuple_
from sqlmodel import Session, col, or_, select

from gatepost.decision.store.tables import DecisionRow
from gatepost.errors import NotFound
from gatepost.sighting import Decision, Outcome, Verdict


def as_decision(row: DecisionRow, verdict: Verdict | None = None) -> Decision:
    """With a later frame's verdict in place of the recorded one, if that is given."""
    fields = row.model_dump(exclude={"verdict", "plate", "registration"}) | {"id": str(row.id)}
    return Decision(**row.verdict | fields | dict(verdict or ()))


def decision_row(session: Session, decision_id: UUID) -> DecisionRow:
    if (row := session.get(DecisionRow, decision_id)) is None:
        raise NotFound("There is no such decision.")
    return row


def search_decisions(
    session: Session,
    *,
    plate: str | None,
    outcome: Outcome | None,
    camera: str | None,
    since: datetime | None,
    until: datetime | None,
    before: tuple[datetime, UUID] | None,
    limit: int,
) -> list[Decision]:
    """Newest first."""
    time, row_id = col(DecisionRow.time), col(DecisionRow.id)
    query = select(DecisionRow).order_by(time.desc(), row_id.desc()).limit(limit)
    if plate:
        query = query.where(or_(DecisionRow.plate == plate, DecisionRow.registration == plate))
    if outcome:
        query = query.where(DecisionRow.outcome == outcome)
    if camera:
        query = query.where(DecisionRow.camera == camera)
    if since:
        query = query.where(time >= since)
    if until:
        query = query.where(time <= until)
    if before:
        query = query.where(tuple_(time, row_id) < before)
    return [as_decision(row) for row in session.exec(query)]
