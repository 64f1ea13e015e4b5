"""The gates that are held open, in the database."""

from datetime import datetime

from sqlalchemy import delete, update
from sqlmodel import col, select

from gatepost.storage.database import Transaction
from gatepost.storage.tables import HoldRow


def held_gates(transaction: Transaction) -> list[str]:
    return sorted(transaction.exec(select(HoldRow.gate)))


def save_hold(transaction: Transaction, gate: str, renew_at: datetime) -> None:
    transaction.merge(HoldRow(gate=gate, renew_at=renew_at))


def delete_hold(transaction: Transaction, gate: str) -> bool:
    """Ends a gate's hold, and returns whether there was one."""
    return bool(transaction.exec(delete(HoldRow).where(col(HoldRow.gate) == gate)).rowcount)


def claim_due_holds(transaction: Transaction, now: datetime, next_renewal: datetime) -> list[str]:
    """Returns the held gates that need a new pulse and that no other replica has claimed first."""
    due = col(HoldRow.renew_at) <= now
    renew = update(HoldRow).where(due).values(renew_at=next_renewal)
    gates = transaction.exec(select(HoldRow.gate).where(due)).all()
    return [gate for gate in gates if transaction.exec(renew.where(col(HoldRow.gate) == gate)).rowcount]
