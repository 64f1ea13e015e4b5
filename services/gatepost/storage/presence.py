"""The vehicles that are on site, in the database."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import delete, update
from sqlmodel import col, select

from gatepost.domain.plates import Presence
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import fits_keys, run
from gatepost.storage.tables import PresenceRow

_ON_SITE = select(PresenceRow.plate).where(fits_keys(PresenceRow.plate))


def all_present(transaction: Transaction) -> list[Presence]:
    return [Presence(**row.model_dump()) for row in transaction.exec(select(PresenceRow).order_by("since"))]


def plates_on_site(transaction: Transaction, keys: Sequence[str]) -> frozenset[str]:
    """Returns the plates on site that these folded texts may be."""
    return frozenset(run(transaction, _ON_SITE, plates=keys).scalars())


def add_presence(transaction: Transaction, presence: Presence) -> None:
    transaction.add(PresenceRow(**dict(presence)))


def correct_presence(transaction: Transaction, decision: UUID, plate: str) -> None:
    """Changes the plate of the vehicle that this decision let in."""
    transaction.exec(update(PresenceRow).where(col(PresenceRow.decision) == decision).values(plate=plate))


def delete_presence(transaction: Transaction, plate: str) -> bool:
    """Takes a plate off the list, and returns whether it was on it."""
    return bool(transaction.exec(delete(PresenceRow).where(col(PresenceRow.plate) == plate)).rowcount)
