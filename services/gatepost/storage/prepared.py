"""For the statements that every frame runs: built once and run without the ORM, they take a quarter of the time."""

from typing import Any

from sqlalchemy import CursorResult, Executable
from sqlmodel import Session


def run(session: Session, statement: Executable, **values: object) -> CursorResult[*tuple[Any, ...]]:
    session.flush()
    return session.connection().execute(statement, values)
