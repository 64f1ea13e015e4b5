"""Decisions with versions, further cameras and what they counted."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, false

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("decision", Column("version", Integer, nullable=False, server_default="1"))
    op.add_column("decision", Column("late_alert", Boolean, nullable=False, server_default=false()))
    op.add_column("decision", Column("other_cameras", JSON, nullable=False, server_default="[]"))
    op.add_column("decision", Column("tally", JSON))
