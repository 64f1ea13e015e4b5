"""Visitor passes in the database, which holds their times on the site's wall clock."""

from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import update
from sqlmodel import col, select

from gatepost.domain.plates import VisitorPass
from gatepost.storage.database import Transaction
from gatepost.storage.tables import PassRow


def _period(source: VisitorPass | PassRow, zone: ZoneInfo | None) -> dict[str, datetime]:
    return {
        "valid_from": source.valid_from.replace(tzinfo=zone),
        "valid_until": source.valid_until.replace(tzinfo=zone),
    }


def _as_pass(row: PassRow, zone: ZoneInfo) -> VisitorPass:
    return VisitorPass(**row.model_dump() | _period(row, zone))


def add_pass(transaction: Transaction, visitor_pass: VisitorPass) -> None:
    values = visitor_pass.model_dump() | _period(visitor_pass, None)
    transaction.add(PassRow.model_validate(values, update={"match_key": visitor_pass.match_key}))


def unexpired_passes(transaction: Transaction, now: datetime, zone: ZoneInfo) -> list[VisitorPass]:
    """Returns the passes that have not ended, in the order in which they begin."""
    query = select(PassRow).where(PassRow.valid_until >= now.astimezone(zone).replace(tzinfo=None))
    rows = transaction.exec(query.order_by("valid_from"))
    return [_as_pass(row, zone) for row in rows]


def holder_of_pass(transaction: Transaction, pass_id: UUID) -> str | None:
    return transaction.exec(select(PassRow.holder).where(PassRow.id == pass_id)).first()


def take_pass(transaction: Transaction, pass_id: UUID, zone: ZoneInfo) -> VisitorPass | None:
    """Deletes a pass and returns it, or None if there is no such pass."""
    if (row := transaction.get(PassRow, pass_id)) is None:
        return None
    transaction.delete(row)
    return _as_pass(row, zone)


def use_entry(transaction: Transaction, pass_id: UUID) -> bool:
    """Uses one of a pass's entries, and returns False if they are unlimited or used up."""
    left = col(PassRow.entries_left)
    used = update(PassRow).where(col(PassRow.id) == pass_id, left > 0).values(entries_left=left - 1)
    return bool(transaction.exec(used).rowcount)


def return_entry(transaction: Transaction, pass_id: UUID) -> None:
    returned = update(PassRow).where(col(PassRow.id) == pass_id).values(entries_left=col(PassRow.entries_left) + 1)
    transaction.exec(returned)
