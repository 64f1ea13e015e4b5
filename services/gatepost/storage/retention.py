"""Deletes what is too old to keep."""

from datetime import datetime

from sqlalchemy import delete, func
from sqlmodel import col, select

from gatepost.inference.runtime import Model
from gatepost.storage.database import BATCH_ROWS, Transaction
from gatepost.storage.enrolment_tables import SampleRow
from gatepost.storage.history_tables import AppearanceRow, VerificationRow
from gatepost.storage.samples import IS_PLATE_CROP
from gatepost.storage.tables import (
    DecisionRow,
    DigestUseRow,
    PassageRow,
    PassRow,
    PictureRow,
    PresenceRow,
    SessionRow,
    SignInRow,
    SnapshotRow,
)


def delete_surplus_pictures(transaction: Transaction, before: datetime, max_bytes: float) -> bool:
    """Deletes one batch of the pictures that are too old or over the size limit. Returns whether more may remain."""
    excess, surplus = (transaction.exec(select(func.sum(PictureRow.size))).one() or 0) - max_bytes, []
    oldest = select(PictureRow.decision, PictureRow.time, PictureRow.size).order_by("time").limit(BATCH_ROWS)
    for decision, time, size in transaction.exec(oldest).all():
        if time < before or excess > 0:
            surplus.append(decision)
            excess -= size
    transaction.exec(delete(PictureRow).where(col(PictureRow.decision).in_(surplus)))
    return bool(surplus)


def delete_old_decisions(transaction: Transaction, before: datetime) -> bool:
    """Deletes one batch of old decisions whose passage is over. Returns whether more may remain."""
    over = col(DecisionRow.id).not_in(select(PassageRow.id))
    batch = select(DecisionRow.id).where(DecisionRow.time < before, over).limit(BATCH_ROWS)
    return transaction.exec(delete(DecisionRow).where(col(DecisionRow.id).in_(batch))).rowcount == BATCH_ROWS


def delete_plate_crops(transaction: Transaction, before: datetime) -> None:
    """Deletes the crops of plates whose picture has gone. A corrected one stays until its time, whatever the space."""
    pictured = select(PictureRow.decision).where(PictureRow.decision == SampleRow.decision).exists()
    corrected = select(DecisionRow.id).where(
        DecisionRow.id == SampleRow.decision, DecisionRow.time >= before, col(DecisionRow.corrected_plate).is_not(None)
    )
    transaction.exec(delete(SampleRow).where(IS_PLATE_CROP, ~pictured, ~corrected.exists()))


def delete_older_than(
    transaction: Transaction,
    *,
    snapshots: datetime,
    fronts: datetime,
    appearances: datetime,
    sessions: datetime,
    sign_in_attempts: datetime,
    presence: datetime,
    passes: datetime,
    digest_responses: datetime,
) -> None:
    """Deletes the rows of the small tables, each kind by its own cut-off time. `passes` is on the site's clock."""
    for statement in (
        delete(SnapshotRow).where(col(SnapshotRow.time) < snapshots),
        delete(SampleRow).where(col(SampleRow.network) == Model.MMR_CLASSIFIER, col(SampleRow.time) < fronts),
        delete(AppearanceRow).where(col(AppearanceRow.time) < appearances),
        delete(VerificationRow).where(col(VerificationRow.time) < appearances),
        delete(SessionRow).where(col(SessionRow.expires) < sessions),
        delete(SignInRow).where(col(SignInRow.time) < sign_in_attempts),
        delete(PresenceRow).where(col(PresenceRow.since) < presence),
        delete(PassRow).where(col(PassRow.valid_until) < passes),
        delete(DigestUseRow).where(col(DigestUseRow.time) < digest_responses),
    ):
        transaction.exec(statement)
