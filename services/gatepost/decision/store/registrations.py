"""Registrations in the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from sqlalchemy import update
from sqlmodel import Session, col, select

from gatepost.decision.rules.facts import Registration
from gatepost.decision.store.tables import BlockRow, PassRow, RegistrationRow, SiteRow


@dataclass
class Changes:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0


def find_registrations(session: Session, plates: Sequence[str] | None = None) -> dict[str, Registration]:
    query = select(RegistrationRow).order_by("plate")
    rows = session.exec(query if plates is None else query.where(col(RegistrationRow.plate).in_(plates)))
    return {row.plate: Registration(**row.model_dump()) for row in rows}


def standing_entries(session: Session, plates: Sequence[str]) -> list[Registration]:
    """The block list's and the visitor passes' entries. Passes are locked, as two gates may want the last entry."""
    blocks = session.exec(select(BlockRow.plate).where(col(BlockRow.plate).in_(plates))).all()
    query = select(PassRow).where(col(PassRow.plate).in_(plates)).order_by("valid_until").with_for_update()
    passes = [Registration(**row.model_dump(exclude={"id"}), visitor_pass=row.id) for row in session.exec(query)]
    return [Registration(plate=plate, blocked=True) for plate in blocks] + passes


def apply_import(session: Session, entries: list[dict[str, Any]], replace: bool) -> Changes:
    """Each entry sets the fields that it has and leaves the others."""
    # The new revision commits with the changes, and so outdates everything cached. It also locks out other imports.
    session.exec(update(SiteRow).values(registry_revision=uuid4()))
    rows, changes = {row.plate: row for row in session.exec(select(RegistrationRow))}, Changes()
    for entry in entries:
        row = rows.pop(entry["plate"], None)
        if row is None:
            session.add(RegistrationRow(**entry))
            changes.added += 1
        elif all(getattr(row, field) == value for field, value in entry.items()):
            changes.unchanged += 1
        else:
            row.sqlmodel_update(entry)
            changes.updated += 1
    for row in rows.values() if replace else ():
        session.delete(row)
        changes.removed += 1
    return changes
