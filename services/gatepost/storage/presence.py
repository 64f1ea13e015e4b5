"""The vehicles that are on site, in the database."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import delete, update
from sqlmodel import col, select

from gatepost.domain.plates import AboutPlate, Presence
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import KEYS, run
from gatepost.storage.tables import PresenceRow

_ON_SITE = select(PresenceRow.plate).where(col(PresenceRow.match_key).in_(KEYS))


def all_present(transaction: Transaction) -> list[Presence]:
    return [Presence(**row.model_dump()) for row in transaction.exec(select(PresenceRow).order_by("since"))]


def plates_on_site(transaction: Transaction, keys: Sequence[str]) -> frozenset[str]:
    """Returns the plates on site that have these match keys."""
    return frozenset(run(transaction, _ON_SITE, keys=keys).scalars())


def add_presence(transaction: Transaction, presence: Presence) -> None:
    transaction.add(PresenceRow(**dict(presence)))


def correct_presence(transaction: Transaction, decision: UUID, plate: AboutPlate) -> None:
    """Changes the plate of the vehicle that this decision let in."""
    values = dict(plate, match_key=plate.match_key)
    transaction.exec(update(PresenceRow).where(col(PresenceRow.decision) == decision).values(values))


def delete_presence(transaction: Transaction, plate: str) -> bool:
    """Takes a plate off the list, and returns whether it was on it."""
    return bool(transaction.exec(delete(PresenceRow).where(col(PresenceRow.plate) == plate)).rowcount)
