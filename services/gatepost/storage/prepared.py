"""Runs prepared statements, which are built once and bypass the ORM.

Every frame runs several of them, and they take a quarter of the time that the ORM would.
"""

from typing import Any

from sqlalchemy import ColumnElement, CursorResult, Executable, String, bindparam, func

from gatepost.storage.database import Transaction

PLATES = bindparam("plates", expanding=True, type_=String)
"""The parameter for a list of plates."""


def fits_keys(plate: str) -> ColumnElement[bool]:
    """The condition that a column of plates, folded, is among `PLATES`."""
    return func.replace(func.replace(plate, "O", "0"), "I", "1").in_(PLATES)


def run(transaction: Transaction, statement: Executable, /, **values: object) -> CursorResult[*tuple[Any, ...]]:
    """Runs a statement, after writing whatever the ORM still holds back."""
    transaction.flush()
    return transaction.connection().execute(statement, values)
