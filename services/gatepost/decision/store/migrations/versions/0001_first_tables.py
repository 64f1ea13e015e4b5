"""The first tables."""

from uuid import uuid4

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Integer, LargeBinary, String, Uuid

revision = "0001"
down_revision = None


def upgrade() -> None:
    site = op.create_table(
        "site",
        Column("id", Integer, primary_key=True),
        Column("registry_revision", Uuid, nullable=False),
        Column("heads_revision", Uuid, nullable=False),
    )
    op.bulk_insert(site, [{"id": 1, "registry_revision": uuid4(), "heads_revision": uuid4()}])
    op.create_table(
        "registration",
        Column("plate", String, primary_key=True),
        *(Column(name, String) for name in ("holder", "make", "model", "permit")),
        Column("valid_from", DateTime),
        Column("valid_until", DateTime),
        Column("blocked", Boolean, nullable=False),
    )
    op.create_table(
        "api_key",
        Column("digest", String, primary_key=True),
        Column("name", String, nullable=False),
        Column("role", String, nullable=False),
        Column("created", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "camera",
        Column("name", String, primary_key=True),
        Column("last_frame", DateTime(timezone=True)),
        Column("open_passage", Uuid),
    )
    op.create_table(
        "decision",
        Column("id", Uuid, primary_key=True),
        Column("camera", String, nullable=False),
        Column("time", DateTime(timezone=True), nullable=False),
        Column("outcome", String, nullable=False),
        Column("plate", String),
        Column("registration", String),
        Column("verdict", JSON, nullable=False),
    )
    op.create_index("decision_by_time", "decision", ["time", "id"])
    for column in ("plate", "registration", "camera"):
        op.create_index(f"decision_by_{column}", "decision", [column, "time"])
    op.create_table(
        "lesson",
        Column("network", String, primary_key=True),
        Column("digest", String, primary_key=True),
        Column("name", JSON, nullable=False),
        Column("png", LargeBinary, nullable=False),
    )
    op.create_table(
        "head",
        Column("network", String, primary_key=True),
        Column("backbone", String, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
