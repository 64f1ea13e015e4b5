"""Appearances for each camera of a passage, verified permits, gates' whitenings and registered vehicle types."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Integer, LargeBinary, PrimaryKeyConstraint, String, Uuid, text

revision = "0005"
down_revision = "0004"

Moment = DateTime(timezone=True)


def _create_visits(name: str, *more: Column[Any]) -> None:
    op.create_table(
        name,
        Column("decision", Uuid, nullable=False),
        Column("camera", String, nullable=False),
        Column("plate", String, nullable=False, index=True),
        Column("time", Moment, nullable=False, index=True),
        Column("shadow_gate", String),
        Column("data", JSON, nullable=False),
        *more,
        PrimaryKeyConstraint("decision", "camera", name=f"{name}_key"),
    )


def upgrade() -> None:
    # SQLite cannot change a primary key, so the rows move to a new table.
    op.drop_index("ix_appearance_plate", "appearance")
    op.drop_index("ix_appearance_time", "appearance")
    op.rename_table("appearance", "old_appearance")
    standing = Column("standing", String, nullable=False, index=True)
    _create_visits("appearance", Column("view", String, nullable=False), standing)
    op.create_index("appearance_by_camera", "appearance", ["camera", "time"])
    move = text(
        "INSERT INTO appearance (decision, camera, plate, time, data, view, standing) "
        "SELECT decision, :camera, plate, time, data, view, 'known' FROM old_appearance WHERE view = :view"
    )
    for view in op.get_bind().execute(text("SELECT DISTINCT view FROM old_appearance")).scalars().all():
        op.execute(move.bindparams(camera=view.partition("/")[0], view=view))
    op.drop_table("old_appearance")
    _create_visits("verification")
    op.create_table(
        "whitening",
        Column("gate", String, primary_key=True),
        Column("revision", Uuid, nullable=False),
        Column("time", Moment, nullable=False),
        Column("portraits", Integer, nullable=False),
        Column("data", LargeBinary),
    )
    op.add_column("registration", Column("vehicle_type", String))
