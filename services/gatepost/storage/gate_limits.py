"""Keeps the gates of limited users, keys and passes in step with the site's gates."""

from sqlmodel import col, select

from gatepost.storage.database import Transaction
from gatepost.storage.tables import KeyRow, PassRow, UserRow


def replace_in_limits(transaction: Transaction, old: str, new: str | None) -> None:
    """Renames a gate in every limit, or takes it out. A limit that loses its last gate stays, and allows none."""
    rows: list[KeyRow | PassRow | UserRow] = [
        *transaction.exec(select(KeyRow)),
        *transaction.exec(select(PassRow).where(col(PassRow.gates).is_not(None))),
        *transaction.exec(select(UserRow)),
    ]
    for row in rows:
        if row.gates and old in row.gates:
            row.gates = sorted({*row.gates, *([new] if new else [])} - {old})
