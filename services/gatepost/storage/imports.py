"""Past imports with their changes, and each source's mapping."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from itertools import chain, cycle
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Row, delete, insert
from sqlmodel import col, select

from gatepost.domain.holders import Holder
from gatepost.domain.plate_keys import match_key
from gatepost.domain.registry import STAFF, Change, Entry, PastImport, Plan
from gatepost.domain.rules.context import Registration
from gatepost.platform.errors import NotFound
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import run, run_many
from gatepost.storage.registrations import as_entry
from gatepost.storage.registry_tables import HolderRow, ImportChangeRow, ImportRow, SourceRow
from gatepost.storage.tables import RegistrationRow

_NEWEST = select(ImportRow).order_by(col(ImportRow.id).desc())


def _change_rows(import_id: int, changes: Iterable[Change]) -> Iterator[Entry]:
    for position, change in enumerate(changes):
        latest, plate = change.latest, change.latest.get("plate")
        yield {
            "import_id": import_id,
            "position": position,
            "plate": plate,
            "match_key": plate and match_key(plate),
            "holder_id": latest["holder_id" if plate else "id"],
            "former_holder_id": (change.old or {}).get("holder_id"),
            "old": change.old and to_json(change.old).decode(),
            "new": change.new and to_json(change.new).decode(),
            "keeps_history": change.keeps_history,
        }


def record_import(
    transaction: Transaction, plan: Plan, source: str, by: str, time: datetime, undoes: int | None = None
) -> int:
    """Stores a plan that has been applied, and returns its number."""
    row = ImportRow(time=time, by=by, source=source, counts=asdict(plan.counts), undoes=undoes)
    transaction.add(row)
    transaction.flush()
    assert row.id is not None
    run_many(transaction, insert(ImportChangeRow), _change_rows(row.id, chain(plan.vehicles, plan.holders)))
    marks = cycle((row.id, None))  # Undoing an undo makes the import before it stand again.
    while undoes and (earlier := transaction.get(ImportRow, undoes)):
        earlier.undone_by, undoes = next(marks), earlier.undoes
    return row.id


def get_import(transaction: Transaction, number: int) -> PastImport:
    if (row := transaction.get(ImportRow, number)) is None:
        raise NotFound("There is no such import.")
    return PastImport(**row.model_dump())


def imports_before(transaction: Transaction, before: int, limit: int) -> list[PastImport]:
    """Returns the imports with a number below `before`, newest first."""
    return [
        PastImport(**row.model_dump())
        for row in transaction.exec(_NEWEST.where(col(ImportRow.id) < before).limit(limit))
    ]


def latest_standing(transaction: Transaction, source: str | None) -> int:
    """Returns the number of the last import that changed something and has not been undone."""
    changed = select(ImportChangeRow).where(ImportChangeRow.import_id == ImportRow.id).exists()
    query = _NEWEST.where(changed, col(ImportRow.undoes).is_(None), col(ImportRow.undone_by).is_(None))
    row = transaction.exec((query.where(ImportRow.source == source) if source else query).limit(1)).first()
    if row is None or row.id is None:
        raise NotFound("There is no import to undo.")
    return row.id


def as_change(row: Row[*tuple[Any, ...]]) -> Change:
    def entry(text: str) -> Entry:
        return as_entry(Registration.model_validate_json(text)) if row.plate else dict(Holder.model_validate_json(text))

    return Change(row.old and entry(row.old), row.new and entry(row.new), row.keeps_history)


def recorded_plan(transaction: Transaction, number: int) -> Plan:
    """Returns what an import changed, without the plates and holders that have been erased since."""
    plan = Plan()
    for row in run(
        transaction, select(ImportChangeRow).where(ImportChangeRow.import_id == number).order_by("position")
    ):
        (plan.vehicles if row.plate else plan.holders).append(as_change(row))
    return plan


def changes_to(transaction: Transaction, plate: str, limit: int | None = None) -> list[tuple[PastImport, Change]]:
    """Returns what imports have done to one registration, newest first."""
    query = select(ImportChangeRow).where(ImportChangeRow.match_key == match_key(plate), ImportChangeRow.plate == plate)
    rows = run(transaction, query.order_by(col(ImportChangeRow.import_id).desc()).limit(limit)).all()
    return [(get_import(transaction, row.import_id), as_change(row)) for row in rows]


def all_mappings(transaction: Transaction) -> dict[str, dict[str, str]]:
    """Returns each source that has sent a file, with its mapping."""
    return {row.name: row.mapping for row in transaction.exec(select(SourceRow).order_by("name"))}


def save_mapping(transaction: Transaction, source: str, mapping: dict[str, str]) -> None:
    transaction.merge(SourceRow(name=source, mapping=mapping))


def delete_old_imports(transaction: Transaction, before: datetime) -> None:
    """Deletes old imports, and the holders that only those imports still name. A source's mapping stays."""
    old = select(ImportRow.id).where(ImportRow.time < before)
    run(transaction, delete(ImportChangeRow).where(col(ImportChangeRow.import_id).in_(old)))
    if run(transaction, delete(ImportRow).where(col(ImportRow.time) < before)).rowcount:
        in_use = RegistrationRow.holder_id, ImportChangeRow.holder_id, ImportChangeRow.former_holder_id
        unused = [col(HolderRow.id).not_in(select(each).where(col(each).is_not(None))) for each in in_use]
        run(transaction, delete(HolderRow).where(col(HolderRow.source) != STAFF, *unused))
