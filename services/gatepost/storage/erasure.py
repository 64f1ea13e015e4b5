"""Deletes a plate from every table that may hold it."""

from sqlalchemy import String, cast, delete, update
from sqlmodel import col, or_, select

from gatepost.domain.audit import ERASED
from gatepost.storage.database import BATCH_ROWS, Transaction
from gatepost.storage.decisions import PLATE_COLUMNS
from gatepost.storage.registrations import delete_registration
from gatepost.storage.tables import (
    AppearanceRow,
    AuditRow,
    BlockRow,
    DecisionRow,
    DeliveryRow,
    PassageRow,
    PassRow,
    PictureRow,
    PresenceRow,
    SampleRow,
    SnapshotRow,
)


def _erase_from_audit_trail(transaction: Transaction, plate: str, decisions: list[str]) -> None:
    blanked, subjects = update(AuditRow).values(subject=ERASED, detail=""), [plate, *decisions]
    for start in range(0, len(subjects), BATCH_ROWS):
        transaction.exec(blanked.where(col(AuditRow.subject).in_(subjects[start : start + BATCH_ROWS])))
    # A note may spell the plate with spaces or in lower case.
    spelled = r"(?i)(^|\W)" + "[ -]?".join(plate) + r"($|\W)"
    transaction.exec(blanked.where(col(AuditRow.detail).regexp_match(spelled)))


def delete_plate(transaction: Transaction, plate: str) -> int:
    """Deletes all that is held about a plate, and returns how many decisions were deleted."""
    quoted = f'"{plate}"'
    delete_registration(transaction, plate)
    about = or_(*(column == plate for column in PLATE_COLUMNS), cast(DecisionRow.other_reads, String).contains(quoted))
    decisions = select(DecisionRow.id).where(about)
    ids = [str(each) for each in transaction.exec(decisions)]
    _erase_from_audit_trail(transaction, plate, ids)
    for statement in (
        delete(PictureRow).where(col(PictureRow.decision).in_(decisions)),
        delete(SampleRow).where(col(SampleRow.decision).in_(decisions)),
        delete(AppearanceRow).where(col(AppearanceRow.plate) == plate),
        delete(PassageRow).where(col(PassageRow.id).in_(decisions)),
        delete(PresenceRow).where(or_(col(PresenceRow.decision).in_(decisions), PresenceRow.plate == plate)),
        delete(DecisionRow).where(about),
        delete(PassRow).where(col(PassRow.plate) == plate),
        delete(BlockRow).where(col(BlockRow.plate) == plate),
        delete(DeliveryRow).where(col(DeliveryRow.body).contains(quoted)),
        delete(SnapshotRow),  # Any of them may show the vehicle.
    ):
        transaction.exec(statement)
    return len(ids)
