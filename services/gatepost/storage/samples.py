"""Crops that the site's traffic has labelled, until a head is learned from them."""

import hmac
from datetime import datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import delete, func, update
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from gatepost.inference.runtime import Model
from gatepost.storage.examples import Example
from gatepost.storage.tables import AppearanceRow, DecisionRow, RegistrationRow, RetrainRow, SampleRow, SiteRow

MAX_RETRAIN_SAMPLES = {Model.STICKER_VERIFIER: 300, Model.MMR_CLASSIFIER: 3000}


def store_front(session: Session, decision: UUID, png: bytes, now: datetime) -> None:
    """Labelled by its registration."""
    row = session.get(DecisionRow, decision)
    entry = session.get(RegistrationRow, row.registration) if row and row.registration else None
    if row and entry and entry.make and entry.model and not row.corrected_plate:
        # One byte tells a site's few cars of a model apart, yet names none of them.
        vehicle = hmac.digest(session.get_one(SiteRow, 1).secret.encode(), entry.plate.encode(), "sha256")[0]
        name = [entry.make, entry.model]
        session.add(
            SampleRow(network=Model.MMR_CLASSIFIER, name=name, png=png, time=now, decision=decision, vehicle=vehicle)
        )


def store_sticker(session: Session, decision: UUID, design: str | None, png: bytes, now: datetime) -> None:
    """A second answer about the same sticker replaces the first."""
    session.exec(delete(SampleRow).where(col(SampleRow.decision) == decision, col(SampleRow.png) == png))
    name = [design] if design else []
    session.add(SampleRow(network=Model.STICKER_VERIFIER, name=name, png=png, time=now, decision=decision))


def unlearn(session: Session, decision: UUID) -> None:
    """The passage turned out not to be that vehicle's."""
    front = col(SampleRow.network) == Model.MMR_CLASSIFIER
    session.exec(delete(SampleRow).where(col(SampleRow.decision) == decision, front))
    session.exec(delete(AppearanceRow).where(col(AppearanceRow.decision) == decision))


def stored_samples(session: Session, network: Model, zone: ZoneInfo) -> dict[UUID, Example]:
    """Where there are too many: guards' newest answers, or fronts of every day, since ids are random."""
    order = col(SampleRow.id) if network is Model.MMR_CLASSIFIER else col(SampleRow.time)
    query = select(SampleRow).where(SampleRow.network == network).order_by(order.desc())
    rows = session.exec(query.limit(MAX_RETRAIN_SAMPLES[network]))
    return {row.id: Example(tuple(row.name), row.png, row.time.astimezone(zone).date(), row.vehicle) for row in rows}


def drop_samples(session: Session, samples: list[UUID]) -> None:
    session.exec(delete(SampleRow).where(col(SampleRow.id).in_(samples)))


def release_retraining(session: Session, network: Model) -> None:
    """It did not come off, and is due again."""
    session.exec(delete(RetrainRow).where(col(RetrainRow.network) == network))


def claim_retraining(session: Session, network: Model, every: timedelta, now: datetime) -> bool:
    """Whether there are new samples, it is time to learn from them, and no other replica has begun to."""
    newest = session.exec(select(func.max(SampleRow.time)).where(SampleRow.network == network)).one()
    last = session.exec(select(RetrainRow.time).where(RetrainRow.network == network)).first()
    if newest is None or (last and (newest <= last or now - last < every)):
        return False
    if last:
        unchanged = col(RetrainRow.network) == network, col(RetrainRow.time) == last
        return bool(session.exec(update(RetrainRow).where(*unchanged).values(time=now)).rowcount)
    try:
        with session.begin_nested():
            session.add(RetrainRow(network=network, time=now))
    except IntegrityError:
        return False
    return True
