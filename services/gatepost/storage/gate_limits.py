"""Keeps the gates of limited users and keys in step with the site's gates."""

from sqlmodel import select

from gatepost.storage.database import Transaction
from gatepost.storage.tables import KeyRow, UserRow


def replace_in_limits(transaction: Transaction, old: str, new: str | None) -> None:
    """Renames a gate in every limit, or takes it out. A limit that loses its last gate stays, and allows none."""
    rows: list[KeyRow | UserRow] = [*transaction.exec(select(KeyRow)), *transaction.exec(select(UserRow))]
    for row in rows:
        if row.gates and old in row.gates:
            row.gates = sorted({*row.gates, *([new] if new else [])} - {old})
