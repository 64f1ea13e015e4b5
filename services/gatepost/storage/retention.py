"""Evidence pictures, and forgetting what is old."""

import shutil
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from gatepost.auth.digest import NONCE_LIFE
from gatepost.auth.users import ATTEMPTS_COUNT_FOR
from gatepost.domain.messages import EvidenceImage
from gatepost.inference.runtime import Model
from gatepost.platform.settings import Settings
from gatepost.storage import appearances
from gatepost.storage.database import Database
from gatepost.storage.samples import store_front
from gatepost.storage.tables import (
    AppearanceRow,
    DecisionRow,
    DigestUseRow,
    PassageRow,
    PassRow,
    PictureRow,
    PresenceRow,
    SampleRow,
    SessionRow,
    SignInRow,
    SnapshotRow,
)

DISK_RESERVE_BYTES = 200_000_000
BATCH = 500
FRONTS_WAIT_FOR = timedelta(days=14)


def _disk_shortfall(database: Database, settings: Settings) -> int:
    on_this_disk = database.engine.dialect.name == "sqlite"
    return max(0, DISK_RESERVE_BYTES - shutil.disk_usage(settings.data).free) if on_this_disk else 0


def store_picture(database: Database, settings: Settings, evidence_image: EvidenceImage, now: datetime) -> None:
    """The last of the disk is left for decisions."""
    decision, camera, jpeg = (
        UUID(evidence_image.decision) if evidence_image.decision else None,
        evidence_image.camera,
        evidence_image.jpeg,
    )
    if settings.picture_days and settings.picture_megabytes and not _disk_shortfall(database, settings):
        with database.transaction() as session:
            if camera:
                session.merge(SnapshotRow(camera=camera, time=now, jpeg=jpeg))
            # A decision that was erased meanwhile gets no picture.
            if (
                decision
                and session.exec(
                    update(DecisionRow).where(col(DecisionRow.id) == decision).values(changed=now)
                ).rowcount
            ):
                session.merge(PictureRow(decision=decision, time=now, size=len(jpeg), jpeg=jpeg))
                if evidence_image.front:
                    store_front(session, decision, evidence_image.front, now)


def _surplus_pictures(session: Session, oldest: datetime, room: float) -> list[UUID]:
    excess, surplus = (session.exec(select(func.sum(PictureRow.size))).one() or 0) - room, []
    for decision, time, size in session.exec(
        select(PictureRow.decision, PictureRow.time, PictureRow.size).order_by("time").limit(BATCH)
    ).all():
        if time < oldest or excess > 0:
            surplus.append(decision)
            excess -= size
    return surplus


def forget_old(database: Database, settings: Settings, now: datetime) -> None:
    """In small transactions, so that frames are not kept waiting. Pictures go first."""
    oldest = now - timedelta(settings.decision_days)
    oldest_picture = max(oldest, now - timedelta(settings.picture_days))
    surplus: list[UUID] | None = None
    while surplus != []:
        with database.transaction() as session:
            surplus = _surplus_pictures(session, oldest_picture, settings.picture_megabytes * 10**6)
            session.exec(delete(PictureRow).where(col(PictureRow.decision).in_(surplus)))
    deleted, over = BATCH, col(DecisionRow.id).not_in(select(PassageRow.id))
    while deleted == BATCH:
        with database.transaction() as session:
            batch = select(DecisionRow.id).where(DecisionRow.time < oldest, over).limit(BATCH)
            deleted = session.exec(delete(DecisionRow).where(col(DecisionRow.id).in_(batch))).rowcount
    with database.transaction() as session:
        session.exec(delete(SnapshotRow).where(col(SnapshotRow.time) < oldest_picture))
        fronts = col(SampleRow.network) == Model.MMR_CLASSIFIER
        session.exec(delete(SampleRow).where(fronts, col(SampleRow.time) < max(oldest, now - FRONTS_WAIT_FOR)))
        session.exec(delete(AppearanceRow).where(col(AppearanceRow.time) < max(oldest, now - appearances.KEPT_FOR)))
        session.exec(delete(SessionRow).where(col(SessionRow.expires) < now))
        session.exec(delete(SignInRow).where(col(SignInRow.time) < now - ATTEMPTS_COUNT_FOR))
        session.exec(delete(PresenceRow).where(col(PresenceRow.since) < oldest))
        session.exec(delete(PassRow).where(col(PassRow.valid_until) < oldest.replace(tzinfo=None)))
        session.exec(delete(DigestUseRow).where(col(DigestUseRow.time) < now - 2 * NONCE_LIFE))
