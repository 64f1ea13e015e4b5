"""Decisions with versions, further cameras and what they counted, and passages with named states."""

import json
from typing import Any
from uuid import UUID

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, String, Uuid, column, false, select, table, update

revision = "0004"
down_revision = "0003"

PASSAGES = table("passage", column("id", Uuid), column("camera", String), column("state", String))


def _with_named_state(key: UUID, camera: str, old: dict[str, Any]) -> dict[str, Any]:
    outcome, by_guard = old.get("outcome", "pending"), old.get("by_guard", False)
    denied = "turned_away" if by_guard else "denied"
    state = {"pending": "approaching", "review": "held", "deny": denied, "allow": "allowed"}.get(outcome, "left")
    grant = {"decision": str(key), "plate": old.get("admitted_as"), "same_vehicle": old.get("admitted", False)}
    frames = [
        {
            "camera": camera,
            "analysis": each["sighting"],
            **{name: each[name] for name in ("reads", "near", "digest", "time")},
        }
        for each in old["glimpses"]
    ]
    return {
        "id": str(key),
        "state": ("passed" if outcome == "allow" else "left") if old.get("ended") else state,
        "evidence": {"frames": frames},
        "sightings": {camera: {"time": old["last_seen"]}},
        "last_vouched": old["last_vouched"],
        "grant": grant if old.get("opened") else None,
        "refusal": {} if state == "turned_away" or old.get("turned_away") else None,
        "waved_through": by_guard and outcome == "allow",
        "was_held": old.get("was_held", False),
        "doubted_by": [camera] if old.get("looks_doubted") else [],
        "dissents": old.get("dissents", 0),
    }


def upgrade() -> None:
    op.add_column("decision", Column("version", Integer, nullable=False, server_default="1"))
    op.add_column("decision", Column("late_alert", Boolean, nullable=False, server_default=false()))
    op.add_column("decision", Column("other_cameras", JSON, nullable=False, server_default="[]"))
    op.add_column("decision", Column("tally", JSON))
    op.execute("UPDATE decision SET tally = '{}' WHERE id IN (SELECT decision FROM presence)")
    connection = op.get_bind()
    for key, camera, state in connection.execute(select(PASSAGES)).all():
        text = json.dumps(_with_named_state(key, camera, json.loads(state)))
        connection.execute(update(PASSAGES).where(PASSAGES.c.id == key).values(state=text))
