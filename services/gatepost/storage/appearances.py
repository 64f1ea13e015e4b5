"""How each registered vehicle looked when it was let in, in the database."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import bindparam, delete, insert
from sqlmodel import col, select

from gatepost.domain.appearances import PastAppearance
from gatepost.storage.database import Transaction
from gatepost.storage.history_tables import AppearanceRow
from gatepost.storage.prepared import run

MAX_APPEARANCES = 8
"""How many appearances are kept for one plate in one view. Chosen by judgement."""
_INSERT = insert(AppearanceRow)
_OF_PLATE = (
    select(AppearanceRow.decision, AppearanceRow.data)
    .where(AppearanceRow.plate == bindparam("plate"), AppearanceRow.view == bindparam("view"))
    .order_by(col(AppearanceRow.time).desc())
)


def earlier_appearances(transaction: Transaction, plate: str, view: str) -> dict[UUID, PastAppearance]:
    """Returns a plate's appearances in one view, by decision, newest first."""
    rows = run(transaction, _OF_PLATE, plate=plate, view=view)
    return {decision: PastAppearance(**data) for decision, data in rows}


def add_appearance(
    transaction: Transaction, decision: UUID, plate: str, view: str, seen: PastAppearance, now: datetime
) -> None:
    """Stores an appearance, and deletes the oldest ones beyond the limit."""
    if surplus := list(earlier_appearances(transaction, plate, view))[MAX_APPEARANCES - 1 :]:
        transaction.exec(delete(AppearanceRow).where(col(AppearanceRow.decision).in_(surplus)))
    camera = view.partition("/")[0]
    run(
        transaction, _INSERT, decision=decision, camera=camera, plate=plate, view=view, time=now, data=seen.model_dump()
    )


def delete_appearances(transaction: Transaction, plate: str) -> int:
    return transaction.exec(delete(AppearanceRow).where(col(AppearanceRow.plate) == plate)).rowcount
