"""Counts a camera's passages, to say what is usual for it."""

from datetime import UTC, datetime

from sqlalchemy import func
from sqlmodel import col, select

from gatepost.storage.database import Transaction
from gatepost.storage.decisions import is_seen_by
from gatepost.storage.tables import DecisionRow

MAX_COUNTED = 2000
"""Where counting stops, so that a long span at a busy gate stays quick. Chosen by judgement."""


def first_passage(transaction: Transaction, gate: str) -> datetime | None:
    return transaction.exec(select(DecisionRow.time).where(DecisionRow.gate == gate).order_by("time").limit(1)).first()


def count_passages(transaction: Transaction, camera: str, gate: str, start: datetime, end: datetime) -> int:
    """Counts the passages at a gate that a camera had a part in."""
    during = col(DecisionRow.time).between(start.astimezone(UTC), end.astimezone(UTC))
    found = select(DecisionRow.id).where(DecisionRow.gate == gate, during, is_seen_by(camera)).limit(MAX_COUNTED)
    return transaction.exec(select(func.count()).select_from(found.subquery())).one()
