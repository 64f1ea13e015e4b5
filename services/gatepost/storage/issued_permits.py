"""Issued permits in the database. They are written as a part of their registrations."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import delete
from sqlmodel import col, or_, select

from gatepost.domain.holders import IssuedPermit
from gatepost.domain.registry import Entry
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import KEYS, run
from gatepost.storage.registry_tables import IssuedPermitRow, WithdrawnPermitRow
from gatepost.storage.tables import DecisionRow, PresenceRow, RegistrationRow

_WITHDRAWN = select(WithdrawnPermitRow).where(WithdrawnPermitRow.key == IssuedPermitRow.key).exists()
_ALL = select(IssuedPermitRow, _WITHDRAWN.label("withdrawn"))
_FITTING = _ALL.join(RegistrationRow, col(RegistrationRow.plate) == IssuedPermitRow.plate).where(
    col(RegistrationRow.match_key).in_(KEYS)
)


def permits_by_plate(transaction: Transaction, keys: Collection[str] | None) -> dict[str, list[Entry]]:
    """Returns the permits of the registrations that have these match keys, or of all."""
    found = defaultdict[str, list[Entry]](list)
    rows = run(transaction, _ALL) if keys is None else run(transaction, _FITTING, keys=list(keys))
    for row in sorted(rows, key=lambda row: row.key):
        found[row.plate].append({name: getattr(row, name) for name in IssuedPermit.model_fields})
    return found


def covered_plates(transaction: Transaction, key: str) -> list[str]:
    """Returns the plates that a permit covers or has covered."""
    return list(transaction.exec(select(IssuedPermitRow.plate).where(IssuedPermitRow.key == key).order_by("plate")))


def is_withdrawn(transaction: Transaction, key: str) -> bool:
    return transaction.get(WithdrawnPermitRow, key) is not None


def set_withdrawn(transaction: Transaction, key: str, withdrawn: bool) -> None:
    run(transaction, delete(WithdrawnPermitRow).where(col(WithdrawnPermitRow.key) == key))
    if withdrawn:
        transaction.add(WithdrawnPermitRow(key=key))


def on_site_by_permit(transaction: Transaction, keys: Collection[str]) -> dict[str, frozenset[str]]:
    """Returns the plates on site that each of these permits covers, but for those that came in on another."""
    came_on = col(DecisionRow.verdict)["permit_serial"].as_string()
    query = (
        select(IssuedPermitRow.key, IssuedPermitRow.plate)
        .join(PresenceRow, col(PresenceRow.plate) == IssuedPermitRow.plate)
        .outerjoin(DecisionRow, col(DecisionRow.id) == PresenceRow.decision)
        .where(col(IssuedPermitRow.key).in_(keys), ~col(IssuedPermitRow.taken_off))
        .where(or_(came_on.is_(None), came_on == IssuedPermitRow.serial))
    )
    rows = run(transaction, query).all()
    return {key: frozenset(row.plate for row in rows if row.key == key) for key in keys}
