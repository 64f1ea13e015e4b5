"""What a site learns from its own traffic. Passages become text, which is compared without parsing."""

from alembic import op
from sqlalchemy import JSON, Column, Date, DateTime, Integer, LargeBinary, String, Uuid

revision = "0002"
down_revision = "0001"

Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "sample",
        Column("id", Uuid, primary_key=True),
        Column("network", String, nullable=False),
        Column("name", JSON, nullable=False),
        Column("png", LargeBinary, nullable=False),
        Column("time", Moment, nullable=False),
        Column("decision", Uuid, nullable=False, index=True),
        Column("vehicle", Integer),
    )
    op.create_table(
        "appearance",
        Column("decision", Uuid, primary_key=True),
        Column("plate", String, nullable=False, index=True),
        Column("view", String, nullable=False),
        Column("time", Moment, nullable=False, index=True),
        Column("data", JSON, nullable=False),
    )
    op.create_table("study", Column("network", String, primary_key=True), Column("time", Moment, nullable=False))
    with op.batch_alter_table("passage") as passage:
        passage.alter_column("state", type_=String, postgresql_using="state::text")
    op.add_column("lesson", Column("day", Date))
    op.add_column("lesson", Column("vehicle", Integer))
