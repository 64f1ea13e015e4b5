"""Holders, issued permits, sources and past imports.

Stored registrations join the default source, their blocks count as staff's, and each holder's name becomes a holder.
"""

import unicodedata
from uuid import uuid4

from alembic import op
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Uuid,
    bindparam,
    column,
    table,
    text,
)

revision = "0010"
down_revision = "0009"


def _text_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _caseless(name: str) -> str:
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).upper().casefold())
    return " ".join("".join(each for each in letters if not unicodedata.combining(each)).split())


def _create_tables() -> None:
    op.create_table(
        "holder",
        Column("id", Uuid, primary_key=True),
        Column("name", String, nullable=False),
        Column("name_key", String, nullable=False, index=True),
        *(Column(name, String) for name in ("kind", "reference", "email", "phone", "note")),
        Column("source", String, nullable=False),
        Column("search_text", String, nullable=False),
    )
    op.create_table(
        "issued_permit",
        Column("plate", String, primary_key=True),
        Column("key", String, primary_key=True, index=True),
        Column("design", String),
        Column("serial", String, nullable=False),
        Column("valid_from", DateTime),
        Column("valid_until", DateTime),
        Column("max_on_site", Integer),
        Column("holder_id", Uuid),
        Column("source", String, nullable=False),
        Column("taken_off", Boolean, nullable=False),
    )
    op.create_table("withdrawn_permit", Column("key", String, primary_key=True))
    op.create_table("import_source", Column("name", String, primary_key=True), Column("mapping", JSON, nullable=False))
    op.create_table(
        "registry_import",
        Column("id", Integer, primary_key=True),
        Column("time", DateTime(timezone=True), nullable=False),
        Column("by", String, nullable=False),
        Column("source", String, nullable=False),
        Column("counts", JSON, nullable=False),
        Column("undoes", Integer),
        Column("undone_by", Integer),
        sqlite_autoincrement=True,  # The audit trail names imports by number, so none is used twice.
    )
    op.create_table(
        "import_change",
        Column("import_id", Integer, ForeignKey("registry_import.id", ondelete="CASCADE"), primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("plate", String),
        Column("match_key", String, index=True),
        Column("holder_id", Uuid),
        Column("former_holder_id", Uuid),
        Column("old", String),
        Column("new", String),
        Column("keeps_history", Boolean, nullable=False),
    )


def upgrade() -> None:
    _create_tables()
    op.add_column("registration", Column("holder_id", Uuid))
    for name, empty in (("sources", '["default"]'), ("blocked_by", "[]"), ("extra", "{}")):
        op.add_column("registration", Column(name, JSON, nullable=False, server_default=empty))
    op.add_column("registration", Column("search_text", String, nullable=False, server_default=""))
    op.execute("""UPDATE registration SET blocked_by = '["(staff)"]' WHERE blocked""")

    connection, holders, vehicles = op.get_bind(), {}, []
    stored = connection.execute(text('SELECT plate, holder, make, model, permit, "group" FROM registration'))
    for plate, name, *texts in stored.all():
        if (key := _text_key(name or "")) and key not in holders:
            holders[key] = {"id": uuid4(), "name": name, "name_key": key, "search_text": _caseless(name)}
        searched = _caseless("\n".join(filter(None, texts)))
        vehicles.append({"key": plate, "holder_id": holders[key]["id"] if key else None, "search_text": searched})
    if holders:
        holder = table("holder", column("id", Uuid), *map(column, ("name", "name_key", "source", "search_text")))
        connection.execute(holder.insert(), [each | {"source": "default"} for each in holders.values()])
    if vehicles:
        registration = table("registration", column("plate"), column("holder_id", Uuid), column("search_text"))
        connection.execute(registration.update().where(registration.c.plate == bindparam("key")), vehicles)
    op.create_index("ix_registration_holder_id", "registration", ["holder_id"])
    op.execute("""
        UPDATE decision SET holder_id = (
            SELECT holder_id FROM registration WHERE plate = decision.registration AND holder = decision.holder
        ) WHERE holder IS NOT NULL
    """)
