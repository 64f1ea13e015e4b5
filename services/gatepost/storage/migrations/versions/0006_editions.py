"""Editions of permit designs. A stored design needs no row: it is one edition, with no name and no end."""

from alembic import op
from sqlalchemy import Column, Date, LargeBinary, String

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "edition",
        Column("design", String, primary_key=True),
        Column("key", String, primary_key=True),
        Column("first_day", Date),
        Column("last_day", Date),
    )
    op.create_table(
        "permit_views", Column("key", String, primary_key=True), Column("data", LargeBinary, nullable=False)
    )
