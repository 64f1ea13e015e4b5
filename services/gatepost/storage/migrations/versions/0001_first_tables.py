"""The first tables."""

import secrets
from typing import Any
from uuid import uuid4

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Float, Integer, LargeBinary, String, Table, Uuid

revision = "0001"
down_revision = None

Moment = DateTime(timezone=True)


def _table(table: str, key: str, optional: str = "", /, **columns: Any) -> Table:
    return op.create_table(
        table,
        *(
            Column(name, kind, primary_key=name in key.split(), nullable=name in optional.split())
            for name, kind in columns.items()
        ),
    )


def upgrade() -> None:
    site = _table("site", "id", id=Integer, registry_revision=Uuid, heads_revision=Uuid, secret=String)
    op.bulk_insert(
        site, [{"id": 1, "registry_revision": uuid4(), "heads_revision": uuid4(), "secret": secrets.token_hex()}]
    )
    _table(
        "registration",
        "plate",
        "holder make model permit group valid_from valid_until",
        plate=String,
        holder=String,
        make=String,
        model=String,
        permit=String,
        group=String,
        valid_from=DateTime,
        valid_until=DateTime,
        blocked=Boolean,
    )
    _table("api_key", "digest", digest=String, name=String, role=String, created=Moment, for_digest=Boolean)
    _table("digest_use", "response", response=String, time=Moment)
    _table("setting", "kind name", kind=String, name=String, data=JSON)
    _table("camera", "name", name=String, health=JSON)
    _table("passage", "id", id=Uuid, camera=String, state=JSON)
    _table(
        "decision",
        "id",
        "camera_time plate registration barrier barrier_error answer corrected_plate",
        id=Uuid,
        camera=String,
        gate=String,
        direction=String,
        time=Moment,
        camera_time=Moment,
        outcome=String,
        plate=String,
        registration=String,
        verdict=JSON,
        other_reads=JSON,
        barrier=String,
        barrier_error=String,
        answer=JSON,
        corrected_plate=String,
        tags=String,
        notified=Boolean,
        changed=Moment,
    )
    _table("picture", "decision", decision=Uuid, time=Moment, size=Integer, jpeg=LargeBinary)
    _table(
        "visitor_pass",
        "id",
        "holder group entries_left",
        id=Uuid,
        plate=String,
        holder=String,
        group=String,
        valid_from=DateTime,
        valid_until=DateTime,
        entries_left=Integer,
    )
    _table("block", "plate", plate=String, note=String)
    _table("presence", "decision", decision=Uuid, plate=String, gate=String, since=Moment)
    _table(
        "pulse",
        "id",
        "decision seconds",
        id=Uuid,
        gate=String,
        decision=Uuid,
        expires=Moment,
        claimed=Boolean,
        seconds=Float,
    )
    _table("hold", "gate", gate=String, renew_at=Moment)
    _table("delivery", "id", id=Uuid, webhook=String, body=String, due=Moment, attempts=Integer)
    _table("audit", "id", id=Integer, time=Moment, actor=String, action=String, subject=String, detail=String)
    _table("snapshot", "camera", camera=String, time=Moment, jpeg=LargeBinary)
    _table("staff_user", "name", name=String, role=String, password_hash=String)
    _table("staff_session", "digest", digest=String, user=String, expires=Moment)
    _table("sign_in", "id", id=Uuid, user=String, address=String, time=Moment)
    _table("retired_design", "key", key=String)
    _table("lesson", "network digest", network=String, digest=String, name=JSON, png=LargeBinary)
    _table("head", "network", network=String, backbone=String, data=LargeBinary)

    op.create_index("decision_by_time", "decision", ["time", "id"])
    for column in ("plate", "registration", "camera", "gate"):
        op.create_index(f"decision_by_{column}", "decision", [column, "time"])
    for table, column in {"picture": "time", "visitor_pass": "plate", "presence": "plate", "delivery": "due"}.items():
        op.create_index(f"ix_{table}_{column}", table, [column])
    for column in ("corrected_plate", "changed"):
        op.create_index(f"ix_decision_{column}", "decision", [column])
    _make_audit_append_only()


def _make_audit_append_only() -> None:
    kept = " AND ".join(f"NEW.{column} = OLD.{column}" for column in ("id", "time", "actor", "action"))
    conditions = {"DELETE": "TRUE", "UPDATE": f"NOT ({kept} AND NEW.subject = '(erased)' AND NEW.detail = '')"}
    refusal, sqlite = "'The audit trail is append-only.'", op.get_bind().dialect.name == "sqlite"
    if not sqlite:
        op.execute(f"CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE {refusal}; END $$")
    action = f"BEGIN SELECT RAISE(ABORT, {refusal}); END" if sqlite else "EXECUTE FUNCTION refuse()"
    for event, condition in conditions.items():
        op.execute(f"CREATE TRIGGER audit_{event} BEFORE {event} ON audit FOR EACH ROW WHEN ({condition}) {action}")
