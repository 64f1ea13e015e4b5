"""Decisions in the database."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Executable, Row, bindparam, insert, tuple_, update
from sqlmodel import col, or_, select

from gatepost.domain.decision import Answer, BarrierState
from gatepost.domain.records import DecisionRecord, DecisionSummary
from gatepost.domain.search import Position, Search, tag
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.platform.errors import NotFound
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import run
from gatepost.storage.tables import DecisionRow, PassRow, PictureRow, RegistrationRow

PLATE_COLUMNS = [col(each) for each in (DecisionRow.plate, DecisionRow.registration, DecisionRow.corrected_plate)]
_FIELDS = [each.name for each in fields(DecisionRecord)]
_ONE = select(DecisionRow).where(DecisionRow.id == bindparam("key"))
_INSERT = insert(DecisionRow)
_UPDATE = update(DecisionRow).where(col(DecisionRow.id) == bindparam("key"))


def _record(row: Row[*tuple[Any, ...]]) -> DecisionRecord:
    return DecisionRecord(
        id=row.id,
        camera=row.camera,
        gate=row.gate,
        direction=row.direction,
        time=row.time,
        camera_time=row.camera_time,
        outcome=Outcome(row.outcome),
        verdict=Verdict.model_validate(row.verdict),
        tags=row.tags,
        other_reads=row.other_reads,
        barrier=BarrierState(row.barrier) if row.barrier else None,
        barrier_error=row.barrier_error,
        answer=Answer.model_validate(row.answer) if row.answer else None,
        corrected_plate=row.corrected_plate,
    )


def _records(transaction: Transaction, query: Executable) -> list[DecisionRecord]:
    return [_record(row) for row in run(transaction, query)]


def _columns(record: DecisionRecord, names: list[str]) -> dict[str, Any]:
    """Returns the column values for these fields of a record."""
    values = {name: getattr(record, name) for name in names}
    if "verdict" in values:
        values |= {"plate": record.plate, "registration": record.registration}
    return {
        name: value.model_dump(mode="json") if isinstance(value, Verdict | Answer) else value
        for name, value in values.items()
    }


def find_record(transaction: Transaction, decision: UUID) -> DecisionRecord | None:
    row = run(transaction, _ONE, key=decision).first()
    return _record(row) if row else None


def get_record(transaction: Transaction, decision: UUID) -> DecisionRecord:
    if (record := find_record(transaction, decision)) is None:
        raise NotFound("There is no such decision.")
    return record


def add_record(transaction: Transaction, record: DecisionRecord) -> None:
    run(transaction, _INSERT, **_columns(record, _FIELDS))


def update_record(transaction: Transaction, old: DecisionRecord, new: DecisionRecord) -> None:
    """Writes only the fields that differ, since a pulse or a guard may be changing others at the same moment."""
    if changed := [name for name in _FIELDS if getattr(old, name) != getattr(new, name)]:
        run(transaction, _UPDATE, key=new.id, **_columns(new, changed))


def touch_record(transaction: Transaction, decision: UUID, now: datetime) -> bool:
    """Locks a decision and marks it as changed, for the live feed. Returns whether it exists."""
    return bool(run(transaction, _UPDATE, key=decision, changed=now).rowcount)


def _condition(field: str, value: str | datetime) -> ColumnElement[bool]:
    """Returns the SQL condition for one filter of a search."""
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
    return col(DecisionRow.tags).contains(tag(field, value), autoescape=True)


def search_records(
    transaction: Transaction, search: Search, limit: int, before: Position | None = None
) -> list[DecisionRecord]:
    """Returns the records that match, newest first."""
    time, row_id = col(DecisionRow.time), col(DecisionRow.id)
    query = select(DecisionRow).where(*(_condition(field, value) for field, value in search if value))
    if before:
        query = query.where(tuple_(time, row_id) < before)
    return _records(transaction, query.order_by(time.desc(), row_id.desc()).limit(limit))


def records_with_pictures(transaction: Transaction, limit: int) -> list[DecisionRecord]:
    """Returns the newest records whose evidence picture is still kept."""
    query = select(DecisionRow).join(PictureRow, col(PictureRow.decision) == DecisionRow.id)
    return _records(transaction, query.order_by(col(DecisionRow.time).desc()).limit(limit))


def records_changed_since(transaction: Transaction, since: datetime) -> list[tuple[datetime, DecisionRecord]]:
    """Returns the records that have changed, each with the time of its last change, oldest change first."""
    query = select(DecisionRow).where(DecisionRow.changed >= since).order_by("changed")
    return [(row.changed, _record(row)) for row in run(transaction, query)]


def claim_unanswered_reviews(transaction: Transaction, since: datetime, until: datetime) -> list[DecisionRecord]:
    """Marks a period's open reviews as reported, and returns those that no other replica had marked first."""
    unreported = ~col(DecisionRow.notified)
    query = select(DecisionRow).where(
        DecisionRow.outcome == Outcome.REVIEW, col(DecisionRow.time).between(since, until), unreported
    )
    return [
        record
        for record in _records(transaction, query)
        if run(transaction, _UPDATE.where(unreported), key=record.id, notified=True).rowcount
    ]


def summaries_since(transaction: Transaction, since: datetime) -> Iterator[DecisionSummary]:
    """Yields a summary of each passage that was allowed, held or denied."""
    decided = col(DecisionRow.outcome).in_([Outcome.ALLOW, Outcome.REVIEW, Outcome.DENY])
    query = select(
        DecisionRow.time, DecisionRow.outcome, DecisionRow.tags, col(DecisionRow.answer)["overruled"].as_string()
    )
    for row in transaction.exec(query.where(DecisionRow.time >= since, decided)):
        yield DecisionSummary(*row)
