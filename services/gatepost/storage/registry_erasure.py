"""Takes a plate or a holder out of the registry and out of the record of past imports."""

import json
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import delete, update
from sqlmodel import col, or_, select

from gatepost.domain.erasure import ErasedPlate
from gatepost.domain.registry import STAFF, Change, Plan
from gatepost.storage.database import Transaction
from gatepost.storage.holders import delete_holders
from gatepost.storage.prepared import run
from gatepost.storage.registrations import stored_entries
from gatepost.storage.registry_plans import apply_plan, begin_change, read_all
from gatepost.storage.registry_tables import HolderRow, ImportChangeRow, ImportRow, IssuedPermitRow
from gatepost.storage.tables import RegistrationRow

_FREE_TEXT = {"holder", "name", "note", "extra"}
"""The fields of a registration or a holder in which people write what they like."""


def erase_from_registry(transaction: Transaction, erased: ErasedPlate) -> list[UUID]:
    """Deletes a plate's registration, its permits and what imports did to it. Returns the holders that it has had."""
    begin_change(transaction)
    holders = set()
    if entry := stored_entries(transaction, [erased.match_key]).get(erased.plate):
        apply_plan(transaction, Plan([Change(entry, None)]))
        holders.add(entry["holder_id"])
    for row in transaction.exec(select(ImportChangeRow).where(ImportChangeRow.match_key == erased.match_key)).all():
        if erased.is_spelled(row.plate or ""):
            holders |= {row.holder_id, row.former_holder_id}
            transaction.delete(row)
    return list(filter(None, holders))


def without_vehicles(transaction: Transaction, holders: Iterable[UUID]) -> list[UUID]:
    """Returns those of the holders that have no registration."""
    has_one = select(RegistrationRow.plate).where(RegistrationRow.holder_id == HolderRow.id).exists()
    return list(transaction.exec(select(HolderRow.id).where(col(HolderRow.id).in_(list(holders)), ~has_one)))


def erase_holder(transaction: Transaction, holder: UUID) -> None:
    """Deletes a holder who has no registration left, with every change by an import that names them."""
    begin_change(transaction)
    named = or_(ImportChangeRow.holder_id == holder, ImportChangeRow.former_holder_id == holder)
    run(transaction, delete(ImportChangeRow).where(named))
    # A permit on a plate that they once had stays, and stays void, or that vehicle would need none.
    theirs = col(IssuedPermitRow.holder_id) == holder
    run(transaction, update(IssuedPermitRow).where(theirs).values(holder_id=None, taken_off=True))
    delete_holders(transaction, [holder])


def _rewritten(entry: dict[str, Any], rewrite: Callable[[str], str]) -> dict[str, Any]:
    def each(value: str | dict[str, str]) -> object:
        return rewrite(value) if isinstance(value, str) else {name: rewrite(text) for name, text in value.items()}

    return entry | {name: each(entry[name]) for name in _FREE_TEXT if entry.get(name)}


def rewrite_free_text(transaction: Transaction, rewrite: Callable[[str], str]) -> None:
    """Rewrites holders' names and notes and the site's own columns, also in the record of past imports."""
    begin_change(transaction)
    stored = read_all(transaction)
    vehicles, holders = (
        [Change(old, new) for old in entries if (new := _rewritten(old, rewrite)) != old]
        for entries in (stored.vehicles.values(), stored.holders.values())
    )
    apply_plan(transaction, Plan(vehicles, holders))
    for row in run(transaction, select(ImportChangeRow)).all():
        before = {side: json.loads(text) for side in ("old", "new") if (text := getattr(row, side))}
        after = {side: _rewritten(entry, rewrite) for side, entry in before.items()}
        if after != before:
            found = transaction.get_one(ImportChangeRow, (row.import_id, row.position))
            found.sqlmodel_update({side: json.dumps(entry) for side, entry in after.items()})


def delete_old_imports(transaction: Transaction, before: datetime) -> None:
    """Deletes old imports, and the holders that only those imports still name. A source's mapping stays."""
    old = select(ImportRow.id).where(ImportRow.time < before)
    run(transaction, delete(ImportChangeRow).where(col(ImportChangeRow.import_id).in_(old)))
    if run(transaction, delete(ImportRow).where(col(ImportRow.time) < before)).rowcount:
        in_use = RegistrationRow.holder_id, ImportChangeRow.holder_id, ImportChangeRow.former_holder_id
        unused = [col(HolderRow.id).not_in(select(each).where(col(each).is_not(None))) for each in in_use]
        run(transaction, delete(HolderRow).where(col(HolderRow.source) != STAFF, *unused))
