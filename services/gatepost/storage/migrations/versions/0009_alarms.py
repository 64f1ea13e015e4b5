"""Alarms, and messages for notification channels in the webhooks' queue."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, Integer, String, Uuid, text

revision = "0009"
down_revision = "0008"

Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "alarm",
        Column("id", Uuid, primary_key=True),
        Column("kind", String, nullable=False),
        Column("subject", String, nullable=False),
        Column("detail", String, nullable=False),
        Column("gate", String),
        Column("raised", Moment, nullable=False, index=True),
        Column("cleared", Moment, index=True),
        Column("times", Integer, nullable=False),
        Column("acknowledged", Moment),
        Column("acknowledged_by", String),
        Column("announced", Boolean, nullable=False),
    )
    is_open = text("cleared IS NULL")
    op.create_index(
        "alarm_open", "alarm", ["kind", "subject"], unique=True, sqlite_where=is_open, postgresql_where=is_open
    )
    op.create_index("alarm_by_subject", "alarm", ["kind", "subject", "raised"])
    op.create_table(
        "watch",
        Column("id", Integer, primary_key=True),
        Column("last_round", Moment, nullable=False),
        Column("since", Moment, nullable=False),
    )
    op.create_table("pace", Column("channel", String, primary_key=True), Column("rested", Moment, nullable=False))
    op.execute("ALTER TABLE delivery RENAME COLUMN webhook TO receiver")
    op.add_column("delivery", Column("kind", String, nullable=False, server_default="webhook"))
