"""A decision's holder, and what an audit entry is about, which key made it and which fields it changed."""

from uuid import UUID

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, String, Uuid, column, false, func, select, table

from gatepost.domain.names import caseless
from gatepost.domain.plate_keys import match_key

revision = "0007"
down_revision = "0006"

ABOUT_A_PLATE = ("plate.", "pass.", "registration.", "decisions.exported")
WITH_A_NOTE = (
    "decision.allow",
    "decision.deny",
    "plate.blocked",
    "gate.opened",
    "gate.held_open",
    "decisions.exported",
)
TEXTS = ("action", "subject", "detail", "plate", "match_key")
AUDIT = table("audit", column("id", Integer), column("decision", Uuid), column("has_note"), *map(column, TEXTS))
DECISION = table(
    "decision",
    column("id", Uuid),
    column("verdict", JSON),
    *map(column, ("corrected_plate", "registration", "plate", "holder", "holder_key")),
)


def upgrade() -> None:
    _extend_audit()
    for name, kind in {"holder": String, "holder_key": String, "holder_id": Uuid}.items():
        op.add_column("decision", Column(name, kind))
    _name_stored_decisions()
    for name in ("holder_key", "holder_id"):
        op.create_index(f"decision_by_{name}", "decision", [name, "time"])


def _name_stored_decisions() -> None:
    """A decision takes the holder of its pass, or else of its registration unless that has since been removed."""
    op.execute("""
        UPDATE decision SET holder = (SELECT holder FROM registration WHERE plate = decision.registration)
        WHERE registration IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM audit WHERE audit.match_key = replace(replace(decision.registration, 'O', '0'), 'I', '1')
            AND audit.plate = decision.registration AND action = 'registration.removed' AND audit.time > decision.time
        )
    """)
    connection, passes = op.get_bind(), table("visitor_pass", column("id", Uuid), column("holder"))
    judged_by = DECISION.c.verdict["visitor_pass"].as_string()
    holders = {str(row.id): row.holder for row in connection.execute(select(passes))}
    for decision, used in connection.execute(select(DECISION.c.id, judged_by).where(judged_by.is_not(None))).all():
        connection.execute(DECISION.update().where(DECISION.c.id == decision).values(holder=holders.get(used)))
    op.create_index("decision_by_holder", "decision", ["holder"])
    for name in filter(None, connection.scalars(select(DECISION.c.holder).distinct()).all()):
        connection.execute(DECISION.update().where(DECISION.c.holder == name).values(holder_key=caseless(name)))
    op.drop_index("decision_by_holder", "decision")


def _extend_audit() -> None:
    sqlite = op.get_bind().dialect.name == "sqlite"
    for event in ("DELETE", "UPDATE"):
        op.execute(f"DROP TRIGGER audit_{event}{'' if sqlite else ' ON audit'}")
    with op.batch_alter_table("audit") as audit:
        audit.add_column(Column("key", String))
        audit.add_column(Column("has_note", Boolean, nullable=False, server_default=false()))
        audit.add_column(Column("plate", String))
        audit.add_column(Column("match_key", String))
        audit.add_column(Column("holder", Uuid))
        audit.add_column(Column("decision", Uuid))
        audit.add_column(Column("changes", JSON, nullable=False, server_default="{}"))
        audit.create_foreign_key("audit_decision", "decision", ["decision"], ["id"], ondelete="SET NULL")
    _link_stored_entries()
    for name in ("time", "action", "match_key", "holder", "decision"):
        op.create_index(f"ix_audit_{name}", "audit", [name])
    op.create_index("audit_by_actor", "audit", ["actor", "action", "time"])
    _make_append_only(sqlite)


def _link_stored_entries() -> None:
    """An entry's action says whether its subject is a plate, a decision or neither."""
    connection, entry = op.get_bind(), AUDIT.c
    connection.execute(AUDIT.update().where(entry.action.in_(WITH_A_NOTE), entry.detail != "").values(has_note=True))
    known_as = func.coalesce(DECISION.c.corrected_plate, DECISION.c.registration, DECISION.c.plate)
    entries = select(entry.id, entry.action, entry.subject, entry.detail).where(entry.subject.not_in(["", "(erased)"]))
    for key, action, subject, detail in connection.execute(entries).all():
        decision, plate = None, subject if action.startswith(ABOUT_A_PLATE) else None
        if action.startswith("decision."):
            kept = connection.execute(select(DECISION.c.id, known_as).where(DECISION.c.id == UUID(subject))).first()
            decision, plate = kept or (None, None)
        if action == "decision.plate_corrected":
            plate = detail
        if plate or decision:
            links = {"decision": decision, "plate": plate, "match_key": plate and match_key(plate)}
            connection.execute(AUDIT.update().where(entry.id == key).values(links))


def _make_append_only(sqlite: bool) -> None:
    """An update may only erase: it may blank a value, or mark a part of a note or of the changes as erased."""
    old_changes, new_changes = (f"CAST({row}.changes AS TEXT)" for row in ("OLD", "NEW"))
    marked = "LIKE '%(erased)%'"
    allowed = [
        *(f"NEW.{name} = OLD.{name}" for name in ("id", "time", "actor", "action", "has_note")),
        *(f"NEW.{name} IS NULL OR NEW.{name} = OLD.{name}" for name in ("plate", "match_key", "holder", "decision")),
        "coalesce(NEW.key, '') = coalesce(OLD.key, '')",
        f"NEW.subject = OLD.subject OR NEW.subject {marked}",
        f"NEW.detail = OLD.detail OR (NEW.subject = '(erased)' AND NEW.detail = '')"
        f" OR (OLD.has_note AND NEW.detail {marked})",
        f"{new_changes} = {old_changes} OR (NEW.subject = '(erased)' AND {new_changes} = '{{}}')"
        f" OR {new_changes} {marked}",
    ]
    conditions = {"DELETE": "TRUE", "UPDATE": f"NOT coalesce(({') AND ('.join(allowed)}), FALSE)"}
    refusal = "BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only.'); END"
    for event, condition in conditions.items():
        action = refusal if sqlite else "EXECUTE FUNCTION refuse()"
        op.execute(f"CREATE TRIGGER audit_{event} BEFORE {event} ON audit FOR EACH ROW WHEN ({condition}) {action}")
