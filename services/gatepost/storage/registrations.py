"""The registry in the database."""

from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, String, delete, func, insert, update
from sqlalchemy.orm import Mapped
from sqlmodel import col, or_, select

from gatepost.domain.plate_keys import folded, match_key, plate_key
from gatepost.domain.registry import KEEPS_HISTORY, REPLACES, Entry, Plan
from gatepost.domain.rules.context import Registration
from gatepost.storage.database import BATCH_ROWS, Transaction
from gatepost.storage.history_tables import AppearanceRow, VerificationRow
from gatepost.storage.prepared import KEYS, run
from gatepost.storage.tables import BlockRow, DecisionRow, PassRow, PresenceRow, RegistrationRow, SiteRow

_REVISION = select(SiteRow.registry_revision)
_ALL = select(RegistrationRow).order_by("plate")
_FITTING = _ALL.where(col(RegistrationRow.match_key).in_(KEYS))
_COUNT = select(func.count()).select_from(RegistrationRow)
_COUNT_FITTING = _COUNT.where(col(RegistrationRow.match_key).in_(KEYS))
_BLOCKED = select(BlockRow.plate, BlockRow.typed_plate).where(col(BlockRow.match_key).in_(KEYS)).order_by("plate")
_PASSES = select(PassRow).where(col(PassRow.match_key).in_(KEYS)).order_by("valid_until")


def registry_revision(transaction: Transaction) -> UUID:
    """Returns an id that changes whenever the registry does."""
    revision: UUID = run(transaction, _REVISION).scalar_one()
    return revision


def find_registrations(transaction: Transaction, keys: Sequence[str] | None = None) -> dict[str, Registration]:
    """Returns the registrations that have these match keys, or all of them, by plate."""
    rows = run(transaction, _ALL) if keys is None else run(transaction, _FITTING, keys=keys)
    return {row.plate: Registration(**row._asdict()) for row in rows}


def registered_alike(transaction: Transaction, plate: str) -> dict[str, Registration]:
    """Returns the registrations that read as this plate does, by plate."""
    return find_registrations(transaction, [match_key(plate)])


def count_registrations(transaction: Transaction, keys: Sequence[str] | None = None) -> int:
    """Returns how many registrations have these match keys, or how many there are in all."""
    counted = run(transaction, _COUNT) if keys is None else run(transaction, _COUNT_FITTING, keys=keys)
    return int(counted.scalar_one())


def passes_and_blocks(transaction: Transaction, keys: Sequence[str]) -> list[Registration]:
    """Returns these match keys' blocks and passes."""
    blocks = [Registration(**row._asdict(), blocked=True) for row in run(transaction, _BLOCKED, keys=keys)]
    return blocks + [Registration(**row._asdict(), visitor_pass=row.id) for row in run(transaction, _PASSES, keys=keys)]


def is_part_of_a_blocked_plate(transaction: Transaction, part: str) -> bool:
    """Returns whether the match key of a block, or of a blocked registration, contains this folded text."""
    listed = select(BlockRow.plate).where(col(BlockRow.match_key).contains(part))
    blocked = select(RegistrationRow.plate).where(
        col(RegistrationRow.blocked), col(RegistrationRow.match_key).contains(part)
    )
    return any(transaction.exec(query.limit(1)).first() for query in (listed, blocked))


def begin_change(transaction: Transaction) -> None:
    """Locks the registry and gives it a new revision, which outdates all that is cached once the change commits."""
    transaction.exec(update(SiteRow).values(registry_revision=uuid4()))


def stored_entries(transaction: Transaction, plate: str | None) -> dict[str, Entry]:
    """Returns the registrations that read as one plate does, or all, in the form that an import is compared with."""
    rows = run(transaction, _ALL) if plate is None else run(transaction, _FITTING, keys=[match_key(plate)])
    return {row.plate: row._asdict() for row in rows}


def _replace(transaction: Transaction, entry: Entry) -> None:
    """Gives a registration another key with the same match key. What was recorded of its vehicle may follow."""
    old, plate = entry[REPLACES], entry["plate"]
    values = {name: value for name, value in entry.items() if name not in {REPLACES, KEEPS_HISTORY}}
    transaction.exec(update(RegistrationRow).where(col(RegistrationRow.plate) == old).values(values))
    if entry[KEEPS_HISTORY]:
        for statement in (
            update(AppearanceRow).where(col(AppearanceRow.plate) == old).values(plate=plate),
            update(VerificationRow).where(col(VerificationRow.plate) == old).values(plate=plate),
            update(PresenceRow).where(col(PresenceRow.plate) == old).values(plate=plate),
            update(DecisionRow).where(col(DecisionRow.registration) == old).values(registration=plate),
        ):
            transaction.exec(statement)


def apply_plan(transaction: Transaction, plan: Plan) -> None:
    """Makes the changes of a plan that was worked out after `begin_change`."""
    added, updated, removed = (
        [entry for change, entry in plan if change == kind and REPLACES not in entry]
        for kind in ("added", "updated", "removed")
    )
    for _, entry in plan:
        if REPLACES in entry:
            _replace(transaction, entry)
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
        key = plate_key(text) or text
        query = query.where(or_(contains_key(plate, key), RegistrationRow.match_key == folded(key), *in_text))
    return [Registration(**row.model_dump()) for row in transaction.exec(query)]


def contains_key(plate: Mapped[Any], part: str) -> ColumnElement[bool]:
    """Returns the condition that a column of keys, some of which may be grouped, contains a part of a key."""
    return func.replace(plate, "-", "", type_=String).contains(part, autoescape=True)


def count_by(transaction: Transaction, field: Literal["permit", "group", "make"]) -> dict[str, int]:
    """Returns how many registrations name each permit design, group or make."""
    column = col(getattr(RegistrationRow, field))
    return {name: count for name, count in transaction.exec(select(column, func.count()).group_by(column)) if name}
