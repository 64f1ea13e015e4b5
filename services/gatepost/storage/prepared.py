"""Runs prepared statements, which are built once and bypass the ORM.

Every frame runs several of them, and they take a quarter of the time that the ORM would.
"""

from typing import Any

from sqlalchemy import CursorResult, Executable, String, bindparam

from gatepost.storage.database import Transaction

KEYS = bindparam("keys", expanding=True, type_=String)
"""The parameter for a list of match keys or names."""


def run(transaction: Transaction, statement: Executable, /, **values: object) -> CursorResult[*tuple[Any, ...]]:
    """Runs a statement, after writing whatever the ORM still holds back."""
    transaction.flush()
    return transaction.connection().execute(statement, values)
