"""The registry in the database."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import delete, func, insert, update
from sqlmodel import col, or_, select

from gatepost.domain.names import name_key
from gatepost.domain.registry import Entry, Plan
from gatepost.domain.rules.context import Registration
from gatepost.storage.database import BATCH_ROWS, Transaction
from gatepost.storage.prepared import PLATES, fits_keys, run
from gatepost.storage.tables import BlockRow, PassRow, RegistrationRow, SiteRow

_REVISION = select(SiteRow.registry_revision)
_ALL = select(RegistrationRow).order_by("plate")
_REGISTERED = _ALL.where(col(RegistrationRow.plate).in_(PLATES))
_FITTING = _ALL.where(fits_keys(RegistrationRow.plate))
_COUNT = select(func.count()).select_from(RegistrationRow)
_COUNT_FITTING = _COUNT.where(fits_keys(RegistrationRow.plate))
_BLOCKED = select(BlockRow.plate).where(fits_keys(BlockRow.plate))
_PASSES = select(PassRow).where(fits_keys(PassRow.plate)).order_by("valid_until").with_for_update()


def registry_revision(transaction: Transaction) -> UUID:
    """Returns an id that changes whenever the registry does."""
    revision: UUID = run(transaction, _REVISION).scalar_one()
    return revision


def find_registrations(transaction: Transaction, plates: Sequence[str] | None = None) -> dict[str, Registration]:
    """Returns the registrations of these plates, or all of them, by plate."""
    rows = run(transaction, _ALL) if plates is None else run(transaction, _REGISTERED, plates=plates)
    return {row.plate: Registration(**row._asdict()) for row in rows}


def fitting_registrations(transaction: Transaction, keys: Sequence[str]) -> dict[str, Registration]:
    """Returns the registrations that these folded texts may be, by plate."""
    return {row.plate: Registration(**row._asdict()) for row in run(transaction, _FITTING, plates=keys)}


def count_registrations(transaction: Transaction, keys: Sequence[str] | None = None) -> int:
    """Returns how many registrations these folded texts may be, or how many there are in all."""
    counted = run(transaction, _COUNT) if keys is None else run(transaction, _COUNT_FITTING, plates=keys)
    return int(counted.scalar_one())


def passes_and_blocks(transaction: Transaction, keys: Sequence[str]) -> list[Registration]:
    """Returns these folded texts' blocks and passes. Passes are locked, as two gates may want the last entry."""
    blocks = run(transaction, _BLOCKED, plates=keys).scalars().all()
    passes = [Registration(**row._asdict(), visitor_pass=row.id) for row in run(transaction, _PASSES, plates=keys)]
    return [Registration(plate=plate, blocked=True) for plate in blocks] + passes


def begin_change(transaction: Transaction) -> None:
    """Locks the registry and gives it a new revision, which outdates all that is cached once the change commits."""
    transaction.exec(update(SiteRow).values(registry_revision=uuid4()))


def stored_entries(transaction: Transaction, plate: str | None) -> dict[str, Entry]:
    """Returns one plate's registration, or all of them, in the form that an import is compared with."""
    query = select(RegistrationRow)
    rows = run(transaction, query if plate is None else query.where(RegistrationRow.plate == plate))
    return {row.plate: row._asdict() for row in rows}


def apply_plan(transaction: Transaction, plan: Plan) -> None:
    """Makes the changes of a plan that was worked out after `begin_change`."""
    added, updated, removed = (
        [entry for change, entry in plan if change == kind] for kind in ("added", "updated", "removed")
    )
    if added:
        transaction.exec(insert(RegistrationRow), params=added)
    if updated:
        transaction.exec(update(RegistrationRow), params=updated)
    for start in range(0, len(removed), BATCH_ROWS):
        plates = [entry["plate"] for entry in removed[start : start + BATCH_ROWS]]
        transaction.exec(delete(RegistrationRow).where(col(RegistrationRow.plate).in_(plates)))


def delete_registration(transaction: Transaction, plate: str) -> bool:
    """Deletes a plate's registration, and returns whether there was one."""
    begin_change(transaction)
    return bool(transaction.exec(delete(RegistrationRow).where(col(RegistrationRow.plate) == plate)).rowcount)


def search_registrations(transaction: Transaction, text: str, after: str, limit: int) -> list[Registration]:
    """Returns the registrations whose plate, holder, make or model contains the text, in order of plate."""
    plate = col(RegistrationRow.plate)
    query = select(RegistrationRow).where(plate > after).order_by(plate).limit(limit)
    if text:
        in_text = (
            col(each).icontains(text, autoescape=True)
            for each in (RegistrationRow.holder, RegistrationRow.make, RegistrationRow.model)
        )
        query = query.where(or_(plate.contains(name_key(text).upper() or text, autoescape=True), *in_text))
    return [Registration(**row.model_dump()) for row in transaction.exec(query)]


def holders_of(transaction: Transaction, plates: Sequence[str]) -> dict[str, str | None]:
    """Returns the holder of each plate. A registration's holder comes before a visitor pass's."""
    queries = (
        select(each.plate, each.holder).where(col(each.plate).in_(plates)) for each in (PassRow, RegistrationRow)
    )
    return {plate: holder for query in queries for plate, holder in transaction.exec(query)}


def count_by(transaction: Transaction, field: Literal["permit", "group"]) -> dict[str, int]:
    """Returns how many registrations name each permit design, or each group."""
    column = col(getattr(RegistrationRow, field))
    return {name: count for name, count in transaction.exec(select(column, func.count()).group_by(column)) if name}
