"""The record of decisions."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, tuple_
from sqlmodel import Session, col, or_, select

from gatepost.domain.decision import Decision
from gatepost.domain.frozen import Frozen
from gatepost.domain.names import make_key, name_key
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.platform.errors import NotFound
from gatepost.storage.tables import DecisionRow, PassRow, RegistrationRow
from gatepost.vision.labels import VEHICLE_TREE, lineage

PLATE_COLUMNS = [col(each) for each in (DecisionRow.plate, DecisionRow.registration, DecisionRow.corrected_plate)]


class Search(Frozen):
    plate: str | None = None
    plate_part: str | None = None
    holder: str | None = None
    outcome: Outcome | None = None
    reason: str | None = None
    gate: str | None = None
    camera: str | None = None
    make: str | None = None
    model: str | None = None
    vehicle_type: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def _tag(kind: str, value: str) -> str:
    return f" {kind}:{make_key(value) if kind == 'make' else name_key(value)} "


def tags_of(verdict: Verdict) -> str:
    seen, kind = verdict.make_model, verdict.vehicle.type if verdict.vehicle else None
    tags = [("reason", reason.value) for reason in verdict.reasons]
    tags += [("vehicle_type", each) for each in lineage(VEHICLE_TREE, kind)]
    tags += [("make", seen.make), ("model", seen.model)] if seen else []
    return "".join(_tag(*each) for each in tags)


def as_decision(row: DecisionRow, verdict: Verdict | None = None) -> Decision:
    """With a later frame's verdict in place of the recorded one, if that is given."""
    fields = row.model_dump(exclude={"verdict", "plate", "registration"}) | {"id": str(row.id)}
    return Decision(**row.verdict | fields | dict(verdict or ()))


def decision_row(session: Session, decision_id: UUID) -> DecisionRow:
    if (row := session.get(DecisionRow, decision_id)) is None:
        raise NotFound("There is no such decision.")
    return row


def _condition(field: str, value: str | datetime) -> ColumnElement[bool]:
    if isinstance(value, datetime):
        return col(DecisionRow.time) >= value if field == "since" else col(DecisionRow.time) <= value
    match field:
        case "plate":
            return or_(*(column == value for column in PLATE_COLUMNS))
        case "plate_part":
            return or_(*(column.contains(value, autoescape=True) for column in PLATE_COLUMNS))
        case "holder":
            tables = (RegistrationRow, PassRow)
            held = [select(table.plate).where(col(table.holder).icontains(value, autoescape=True)) for table in tables]
            return or_(*(column.in_(plates) for column in PLATE_COLUMNS[1:] for plates in held))
        case "outcome" | "gate" | "camera":
            return col(getattr(DecisionRow, field)) == value
    return col(DecisionRow.tags).contains(_tag(field, value), autoescape=True)


def search_decisions(
    session: Session, search: Search, before: tuple[datetime, UUID] | None, limit: int
) -> list[Decision]:
    """Newest first."""
    time, row_id = col(DecisionRow.time), col(DecisionRow.id)
    query = select(DecisionRow).where(*(_condition(field, value) for field, value in search if value))
    if before:
        query = query.where(tuple_(time, row_id) < before)
    return [as_decision(row) for row in session.exec(query.order_by(time.desc(), row_id.desc()).limit(limit))]
