"""Deletes a plate from every table that may hold it."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy import String, cast, delete, func, update
from sqlalchemy.orm import Mapped
from sqlmodel import col, or_, select

from gatepost.domain.audit import ERASED
from gatepost.domain.erasure import ErasedPlate
from gatepost.domain.plate_keys import folded
from gatepost.storage.database import BATCH_ROWS, Transaction
from gatepost.storage.enrolment_tables import SampleRow
from gatepost.storage.history_tables import AppearanceRow, VerificationRow, WhiteningRow
from gatepost.storage.prepared import run
from gatepost.storage.registry_erasure import erase_from_registry, erase_holder, without_vehicles
from gatepost.storage.tables import (
    AuditRow,
    BlockRow,
    DecisionRow,
    DeliveryRow,
    PassageRow,
    PassRow,
    PictureRow,
    PresenceRow,
    SnapshotRow,
)

T = TypeVar("T")


def is_recorded(transaction: Transaction, plate: str) -> bool:
    """Returns whether the audit trail or a decision knows a vehicle under this very key."""
    decisions = select(DecisionRow.id).where(
        or_(DecisionRow.registration == plate, DecisionRow.corrected_plate == plate)
    )
    entries = select(AuditRow.id).where(AuditRow.subject == plate)
    return transaction.exec(select(or_(decisions.exists(), entries.exists()))).one()


def _batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    return (values[start : start + BATCH_ROWS] for start in range(0, len(values), BATCH_ROWS))


def _spellings(transaction: Transaction, column: Mapped[Any], erased: ErasedPlate) -> list[str]:
    """Returns the values in a column of keys that are spellings of the plate."""
    return [each for each in transaction.exec(select(column).distinct()) if each and erased.is_spelled(each)]


def _decisions(transaction: Transaction, erased: ErasedPlate) -> dict[UUID, bool]:
    """Returns the decisions that may hold the plate, and for each whether it is to go."""
    key, named = erased.match_key, (col(DecisionRow.registration), col(DecisionRow.corrected_plate))
    other_reads = func.replace(func.replace(cast(DecisionRow.other_reads, String), "O", "0"), "I", "1", type_=String)
    found = or_(
        DecisionRow.match_key == key,
        other_reads.contains(f'"{key}"'),
        *(column.in_(_spellings(transaction, column, erased)) for column in named),
    )
    return {
        row.id: erased.covers(
            [each for each in (row.registration, row.corrected_plate) if each],
            [each for each in (row.plate, *row.other_reads) if each],
        )
        for row in run(transaction, select(DecisionRow).where(found))
    }


def _erase_from_audit_trail(transaction: Transaction, erased: ErasedPlate, decisions: set[str]) -> None:
    entries = [
        entry
        for entry, subject, detail, plate in transaction.exec(
            select(AuditRow.id, AuditRow.subject, AuditRow.detail, AuditRow.plate)
        )
        if subject in decisions or erased.is_spelled(plate or "") or erased.is_in_audit_entry(subject, detail)
    ]
    blank = {"subject": ERASED, "detail": "", "changes": {}} | dict.fromkeys(
        ("plate", "match_key", "holder", "decision")
    )
    for batch in _batches(entries):
        transaction.exec(update(AuditRow).where(col(AuditRow.id).in_(batch)).values(blank))


def _delete_messages(transaction: Transaction, erased: ErasedPlate, decisions: dict[UUID, bool]) -> None:
    """A message goes with its decision. It may also hold an earlier read than its decision now does."""
    by_id, quoted = {str(key): goes for key, goes in decisions.items()}, f'"{erased.match_key}"'
    for row in transaction.exec(select(DeliveryRow)).all():
        if by_id.get(json.loads(row.body)["data"].get("id"), quoted != '""' and quoted in folded(row.body)):
            transaction.delete(row)


def _delete_entries(transaction: Transaction, erased: ErasedPlate) -> None:
    """Deletes passes, blocks and presence. One that may be a spared registration's stays, so that none is unblocked."""
    for table in (PassRow, BlockRow, PresenceRow):
        for row in transaction.exec(select(table).where(table.match_key == erased.match_key)).all():
            if erased.is_surely(row.typed_plate):
                transaction.delete(row)


def delete_plate(transaction: Transaction, erased: ErasedPlate) -> int:
    """Deletes all that is held about a plate, in any spelling, and returns how many decisions were deleted."""
    for holder in without_vehicles(transaction, erase_from_registry(transaction, erased)):
        erase_holder(transaction, holder)
    decisions = _decisions(transaction, erased)
    ids = [key for key, goes in decisions.items() if goes]
    _erase_from_audit_trail(transaction, erased, set(map(str, ids)))
    _delete_messages(transaction, erased, decisions)
    _delete_entries(transaction, erased)
    for batch in _batches(ids):
        for table in (PictureRow, SampleRow, PresenceRow, AppearanceRow, VerificationRow):
            transaction.exec(delete(table).where(col(table.decision).in_(batch)))
        transaction.exec(delete(PassageRow).where(col(PassageRow.id).in_(batch)))
        transaction.exec(delete(DecisionRow).where(col(DecisionRow.id).in_(batch)))
    for visits in (AppearanceRow, VerificationRow):
        seen_as = col(visits.plate)
        transaction.exec(delete(visits).where(seen_as.in_(_spellings(transaction, seen_as, erased))))
    transaction.exec(delete(WhiteningRow))  # They are fitted again, without it.
    transaction.exec(delete(SnapshotRow))  # Any of them may show the vehicle.
    return len(ids)
