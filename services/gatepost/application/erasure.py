"""Erases all that is held about a plate."""

from sqlalchemy import String, cast, delete, update
from sqlmodel import col, or_, select

from gatepost.application.service import DecisionService
from gatepost.storage.audit import audit
from gatepost.storage.decisions import PLATE_COLUMNS
from gatepost.storage.registrations import remove_registration
from gatepost.storage.tables import (
    AppearanceRow,
    AuditRow,
    BlockRow,
    CameraRow,
    DecisionRow,
    DeliveryRow,
    PassageRow,
    PassRow,
    PictureRow,
    PresenceRow,
    SampleRow,
    SnapshotRow,
)

ERASED = "(erased)"


def erase_plate(service: DecisionService, plate: str, by: str) -> int:
    """Returns how many decisions went. The audit trail keeps who acted and when, but not on what."""
    quoted = f'"{plate}"'
    with service.database.transaction() as session:
        session.exec(update(CameraRow).values(name=CameraRow.name))  # No frame is judged meanwhile.
        remove_registration(session, plate)
        about = or_(
            *(column == plate for column in PLATE_COLUMNS), cast(DecisionRow.other_reads, String).contains(quoted)
        )
        decisions = select(DecisionRow.id).where(about)
        subjects = [plate, *map(str, session.exec(decisions))]
        for start in range(0, len(subjects), 500):
            named = col(AuditRow.subject).in_(subjects[start : start + 500])
            session.exec(update(AuditRow).where(named).values(subject=ERASED, detail=""))
        # A note may spell the plate with spaces or in lower case.
        spelled = r"(?i)(^|\W)" + "[ -]?".join(plate) + r"($|\W)"
        session.exec(
            update(AuditRow).where(col(AuditRow.detail).regexp_match(spelled)).values(subject=ERASED, detail="")
        )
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
            session.exec(statement)
        audit(session, by, "plate.erased", ERASED, f"{len(subjects) - 1} decisions")
    if service.context_loader.cache:
        service.context_loader.cache.forget(plate)
    if service.database.engine.dialect.name == "sqlite":
        with service.database.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return len(subjects) - 1
