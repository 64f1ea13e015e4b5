"""The block list in the database."""

from sqlalchemy import delete
from sqlmodel import col, select

from gatepost.domain.plates import Block
from gatepost.storage.database import Transaction
from gatepost.storage.tables import BlockRow


def all_blocks(transaction: Transaction) -> list[Block]:
    return [Block(**row.model_dump()) for row in transaction.exec(select(BlockRow).order_by("plate"))]


def save_block(transaction: Transaction, block: Block) -> None:
    transaction.merge(BlockRow(**dict(block), match_key=block.match_key))


def delete_block(transaction: Transaction, plate: str) -> bool:
    """Deletes a plate's block, and returns whether there was one."""
    return bool(transaction.exec(delete(BlockRow).where(col(BlockRow.plate) == plate)).rowcount)
