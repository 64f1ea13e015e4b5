"""The record of decisions."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import tuple_, update
from sqlmodel import Session, col, or_, select

from gatepost.decision.rules.passage import continues
from gatepost.decision.store.tables import CameraRow, DecisionRow
from gatepost.sighting import Decision, Outcome, Verdict


def _decision(row: DecisionRow) -> Decision:
    return Decision(**row.verdict, id=str(row.id), camera=row.camera, time=row.time)


def lock_camera(session: Session, name: str) -> CameraRow:
    """Frames of one camera take turns, in any number of processes. A write locks in SQLite and PostgreSQL alike."""
    session.exec(update(CameraRow).where(col(CameraRow.name) == name).values(name=name))
    return session.get_one(CameraRow, name)


def record(session: Session, camera: CameraRow, verdict: Verdict, now: datetime) -> Decision:
    gap, camera.last_frame = now - (camera.last_frame or now), now
    if verdict.outcome is Outcome.NONE:
        camera.open_passage = None
        return Decision(**dict(verdict), camera=camera.name, time=now)
    row = session.get(DecisionRow, camera.open_passage) if camera.open_passage else None
    if row is None or not continues(_decision(row), verdict, gap):
        row = DecisionRow(camera=camera.name, time=now, outcome=verdict.outcome, verdict={})
    row.outcome, row.verdict = verdict.outcome, verdict.model_dump(mode="json")
    row.plate, row.registration = verdict.plate.text if verdict.plate else None, verdict.registration
    camera.open_passage = row.id
    session.add(row)
    return _decision(row)


def find_decision(session: Session, decision_id: UUID) -> Decision | None:
    row = session.get(DecisionRow, decision_id)
    return _decision(row) if row else None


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
    return [_decision(row) for row in session.exec(query)]
