"""Alarms in the database. Each change is one conditional statement, so that only one replica succeeds in it."""

from datetime import datetime, timedelta
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, case, delete, tuple_, update
from sqlmodel import col, or_, select

from gatepost.domain.access import Gates
from gatepost.domain.alarms import Alarm, AlarmKind, Fault
from gatepost.storage.alarm_tables import AlarmRow, WatchRow
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import insert_unless_present, run

_OPEN = col(AlarmRow.cleared).is_(None)
_NEWEST_FIRST = select(AlarmRow).order_by(col(AlarmRow.raised).desc(), col(AlarmRow.id).desc())


def _alarms(transaction: Transaction, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Alarm]:
    rows = run(transaction, _NEWEST_FIRST.where(*conditions).limit(limit))
    return [Alarm.model_validate(row) for row in rows.mappings()]


def _change(transaction: Transaction, alarm: UUID, *conditions: ColumnElement[bool], **values: object) -> Alarm | None:
    """Changes an alarm if it meets the conditions, and returns it as it then is."""
    statement = update(AlarmRow).where(col(AlarmRow.id) == alarm, *conditions).values(**values)
    row = run(transaction, statement.returning(AlarmRow)).mappings().first()
    return Alarm.model_validate(row) if row else None


def _concerns(gates: Gates) -> list[ColumnElement[bool]]:
    return [] if gates is None else [or_(col(AlarmRow.gate).is_(None), col(AlarmRow.gate).in_(gates))]


def find_alarm(transaction: Transaction, alarm: UUID, gates: Gates = None) -> Alarm | None:
    return next(iter(_alarms(transaction, col(AlarmRow.id) == alarm, *_concerns(gates))), None)


def latest_alarm(transaction: Transaction, kind: AlarmKind, subject: str) -> Alarm | None:
    """Returns the open alarm of this kind and subject, or else the last that there was."""
    about = col(AlarmRow.kind) == kind, col(AlarmRow.subject) == subject
    return next(iter(_alarms(transaction, *about, _OPEN) or _alarms(transaction, *about, limit=1)), None)


def open_alarms(transaction: Transaction, gates: Gates = None) -> list[Alarm]:
    """Returns the open alarms, gravest first. With `gates`, they are those of these gates and of the whole site."""
    found = _alarms(transaction, _OPEN, *_concerns(gates))
    return sorted(found, key=lambda each: list(AlarmKind).index(each.kind))


def alarms_before(transaction: Transaction, before: Alarm | None, limit: int, gates: Gates = None) -> list[Alarm]:
    """Returns open and cleared alarms, newest first."""
    older = [tuple_(col(AlarmRow.raised), col(AlarmRow.id)) < (before.raised, before.id)] if before else []
    return _alarms(transaction, *older, *_concerns(gates), limit=limit)


def add_alarm(transaction: Transaction, kind: AlarmKind, fault: Fault, now: datetime) -> UUID | None:
    """Opens an alarm and returns its id, or None if another replica did so first."""
    key = uuid4()
    return (
        key if insert_unless_present(transaction, AlarmRow(id=key, kind=kind, raised=now, **fault._asdict())) else None
    )


def restate_alarm(transaction: Transaction, alarm: UUID, fault: Fault) -> None:
    _change(transaction, alarm, detail=fault.detail, gate=fault.gate)


def reopen_alarm(transaction: Transaction, alarm: UUID) -> bool:
    return bool(_change(transaction, alarm, ~_OPEN, cleared=None, times=AlarmRow.times + 1))


def close_alarm(transaction: Transaction, alarm: UUID, now: datetime) -> bool:
    return bool(_change(transaction, alarm, _OPEN, cleared=now))


def claim_raising(transaction: Transaction, alarm: UUID) -> Alarm | None:
    """Returns an open alarm of which people have yet to be told. It sounds again, whoever had acknowledged it."""
    untold = ~col(AlarmRow.announced)
    return _change(transaction, alarm, _OPEN, untold, announced=True, acknowledged=None, acknowledged_by=None)


def claim_clearing(transaction: Transaction, alarm: UUID) -> Alarm | None:
    """Returns a cleared alarm that people still take to be open."""
    return _change(transaction, alarm, ~_OPEN, col(AlarmRow.announced).is_(True), announced=False)


def cleared_untold(transaction: Transaction, before: datetime) -> list[Alarm]:
    return _alarms(transaction, col(AlarmRow.cleared) <= before, col(AlarmRow.announced).is_(True))


def acknowledge(transaction: Transaction, alarm: UUID, by: str, now: datetime) -> Alarm | None:
    """Returns None if the alarm has cleared or been acknowledged already."""
    sounding = col(AlarmRow.acknowledged).is_(None)
    return _change(transaction, alarm, _OPEN, sounding, acknowledged=now, acknowledged_by=by)


def delete_cleared_alarms(transaction: Transaction, before: datetime) -> None:
    transaction.exec(delete(AlarmRow).where(col(AlarmRow.cleared) < before))


def claim_round(transaction: Transaction, now: datetime, every: timedelta, longest_break: timedelta) -> datetime | None:
    """Takes the turn to look for faults, if it is due, and returns since when the site has been watched unbroken."""
    last = col(WatchRow.last_round)
    unbroken = last.between(now - longest_break, now)
    due = update(WatchRow).where(~last.between(now - every, now + every))  # Also after our clock has been set back.
    claim = due.values(last_round=now, since=case((unbroken, col(WatchRow.since)), else_=now))
    if insert_unless_present(transaction, WatchRow(id=1, last_round=now, since=now)):
        return now
    since: datetime | None = run(transaction, claim.returning(col(WatchRow.since))).scalar()
    return since
