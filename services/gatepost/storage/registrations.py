"""Registrations in the database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from uuid import uuid4

from sqlalchemy import String, bindparam, delete, insert, update
from sqlmodel import Session, col, or_, select

from gatepost.domain.names import name_key
from gatepost.domain.rules.context import Registration
from gatepost.storage.audit import COMMAND_LINE, audit
from gatepost.storage.prepared import run
from gatepost.storage.tables import BlockRow, PassRow, RegistrationRow, SiteRow

Entry = dict[str, Any]
Change = Literal["added", "updated", "unchanged", "removed"]
Plan = list[tuple[Change, Entry]]
PLATES = bindparam("plates", expanding=True, type_=String)
_ALL = select(RegistrationRow).order_by("plate")
_REGISTERED = _ALL.where(col(RegistrationRow.plate).in_(PLATES))
_BLOCKED = select(BlockRow.plate).where(col(BlockRow.plate).in_(PLATES))
_PASSES = select(PassRow).where(col(PassRow.plate).in_(PLATES)).order_by("valid_until").with_for_update()


@dataclass
class Changes:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{count} {what}" for what, count in vars(self).items())


def find_registrations(session: Session, plates: Sequence[str] | None = None) -> dict[str, Registration]:
    rows = run(session, _ALL) if plates is None else run(session, _REGISTERED, plates=plates)
    return {row.plate: Registration(**row._asdict()) for row in rows}


def passes_and_blocks(session: Session, plates: Sequence[str]) -> list[Registration]:
    """The block list's and the visitor passes' entries. Passes are locked, as two gates may want the last entry."""
    blocks = run(session, _BLOCKED, plates=plates).scalars().all()
    passes = [Registration(**row._asdict(), visitor_pass=row.id) for row in run(session, _PASSES, plates=plates)]
    return [Registration(plate=plate, blocked=True) for plate in blocks] + passes


def _begin_change(session: Session) -> None:
    """The new revision commits with the change, and so outdates everything cached. It also locks out other changes."""
    session.exec(update(SiteRow).values(registry_revision=uuid4()))


def plan_import(session: Session, entries: list[Entry], replace: bool) -> Plan:
    """What each entry would do. It sets the fields that it has and leaves the others."""
    query = select(RegistrationRow)
    if len(entries) == 1 and not replace:
        query = query.where(RegistrationRow.plate == entries[0]["plate"])
    stored = {row.plate: row._asdict() for row in session.connection().execute(query)}
    plan: Plan = []
    for entry in entries:
        old = stored.pop(entry["plate"], None)
        plan.append(("added" if old is None else "unchanged" if old | entry == old else "updated", entry))
    return plan + [("removed", entry) for entry in stored.values() if replace]


def summary(plan: Plan) -> Changes:
    return Changes(**Counter[str](change for change, _ in plan))


def apply_import(session: Session, entries: list[Entry], replace: bool, by: str = COMMAND_LINE) -> Plan:
    """Returns what was done."""
    _begin_change(session)
    plan = plan_import(session, entries, replace)
    added, updated, removed = (
        [entry for change, entry in plan if change == kind] for kind in ("added", "updated", "removed")
    )
    if added:
        session.exec(insert(RegistrationRow), params=added)
    if updated:
        session.exec(update(RegistrationRow), params=updated)
    for start in range(0, len(removed), 500):
        plates = [entry["plate"] for entry in removed[start : start + 500]]
        session.exec(delete(RegistrationRow).where(col(RegistrationRow.plate).in_(plates)))
    if len(plan) == 1:
        audit(
            session, by, f"registration.{plan[0][0]}", plan[0][1]["plate"], "blocked" * entries[0].get("blocked", False)
        )
    else:
        audit(session, by, "registry.imported", f"{len(entries)} rows", str(summary(plan)))
    return plan


def remove_registration(session: Session, plate: str) -> bool:
    _begin_change(session)
    return bool(session.exec(delete(RegistrationRow).where(col(RegistrationRow.plate) == plate)).rowcount)


def search_registrations(session: Session, text: str, after: str, limit: int) -> list[Registration]:
    plate = col(RegistrationRow.plate)
    query = select(RegistrationRow).where(plate > after).order_by(plate).limit(limit)
    if text:
        in_text = (
            col(each).icontains(text, autoescape=True)
            for each in (RegistrationRow.holder, RegistrationRow.make, RegistrationRow.model)
        )
        query = query.where(or_(plate.contains(name_key(text).upper() or text, autoescape=True), *in_text))
    return [Registration(**row.model_dump()) for row in session.exec(query)]
