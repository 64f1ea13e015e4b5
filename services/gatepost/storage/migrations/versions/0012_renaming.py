"""The renamings that have yet to reach the older decisions."""

from alembic import op
from sqlalchemy import Column, DateTime, String

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "renaming",
        Column("kind", String, primary_key=True),
        Column("old", String, nullable=False),
        Column("new", String, nullable=False),
        Column("until", DateTime(timezone=True), nullable=False),
    )
