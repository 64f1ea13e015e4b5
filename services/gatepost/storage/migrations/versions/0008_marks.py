"""What Gatepost decided before any guard did, and staff's marks on that."""

import math
from datetime import UTC, datetime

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
    and_,
    bindparam,
    case,
    cast,
    column,
    false,
    func,
    or_,
    select,
    table,
    update,
)

revision = "0008"
down_revision = "0007"

ADDED = (
    ("own_outcome", String, "pending"),
    ("own_reason", String, None),
    ("own_entry", JSON, None),
    ("dark", Boolean, false()),
    ("free_exit", Boolean, false()),
    ("stopped", DateTime(timezone=True), None),
    ("waited", Integer, None),
)
DECISIONS = table(
    "decision",
    column("id", Uuid),
    column("time", DateTime(timezone=True)),
    *(column(name, String) for name in ("outcome", "direction", "corrected_plate")),
    *(column(name, JSON) for name in ("verdict", "answer")),
    *(column(name, kind) for name, kind, _ in ADDED),
)
INDEXED = ["own_reason", "outcome", "dark", "free_exit", "waited", "registration", "corrected_plate", "plate"]


def _fill_in() -> None:
    """Earlier records say only what a guard overruled, and that a frame had no colour where that mattered."""
    row, connection = DECISIONS.c, op.get_bind()
    own = func.coalesce(row.answer["overruled"].as_string(), row.outcome)
    said = cast(row.verdict["reasons"], String) + func.coalesce(cast(row.verdict["notes"], String), "")
    colourless = or_(*(said.contains(each) for each in ("no_colour", "permit_recalled", "permit_waived")))
    unchecked = func.coalesce(cast(row.verdict["checks"], String), "{}") == "{}"
    connection.execute(
        update(DECISIONS).values(
            own_outcome=own,
            own_reason=case((own != "allow", row.verdict[("reasons", 0)].as_string())),
            dark=func.coalesce(colourless, false()),
            free_exit=and_(row.direction == "exit", own == "allow", unchecked),
            stopped=case((own.in_(["review", "deny"]), row.time)),
        )
    )
    answered = row.answer["time"].as_string()
    waits = [
        {"key": key, "waited": max(0, math.ceil((datetime.fromisoformat(end) - _aware(start)).total_seconds()))}
        for key, start, end in connection.execute(
            select(row.id, row.stopped, answered).where(row.stopped.is_not(None), answered.is_not(None))
        )
    ]
    if waits:
        connection.execute(update(DECISIONS).where(row.id == bindparam("key")), waits)


def _aware(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def upgrade() -> None:
    for name, kind, default in ADDED:
        op.add_column("decision", Column(name, kind, nullable=default is None, server_default=default))
    _fill_in()
    op.create_index("decision_by_own_outcome", "decision", ["gate", "own_outcome", "time", *INDEXED])
    op.create_table(
        "mark",
        Column("decision", Uuid, ForeignKey("decision.id", ondelete="CASCADE"), primary_key=True),
        Column("decided", String, nullable=False),
        Column("sampled", Boolean, nullable=False),
        Column("due", Boolean, nullable=False),
        Column("judgement", String),
        Column("note", String, nullable=False),
        Column("actor", String, nullable=False),
        Column("time", DateTime(timezone=True)),
    )
