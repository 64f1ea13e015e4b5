"""Plates as people typed them, and the indexed keys by which a read finds them."""

from alembic import op
from sqlalchemy import Column, String

revision = "0003"
down_revision = "0002"

# Every plate that is stored so far is in A to Z and 0 to 9.
MATCH_KEY = "replace(replace(plate, 'O', '0'), 'I', '1')"


def upgrade() -> None:
    for name in ("registration", "visitor_pass", "block", "presence"):
        op.add_column(name, Column("typed_plate", String))
        op.add_column(name, Column("match_key", String))
        op.execute(f"UPDATE {name} SET typed_plate = plate, match_key = {MATCH_KEY}")
        with op.batch_alter_table(name) as table:
            table.alter_column("typed_plate", nullable=False)
            table.alter_column("match_key", nullable=False)
        op.create_index(f"ix_{name}_match_key", name, ["match_key"])
    op.create_index("ix_registration_blocked", "registration", ["blocked"])
    op.drop_index("decision_by_plate", "decision")
    op.add_column("decision", Column("match_key", String))
    op.add_column("decision", Column("typed_corrected_plate", String))
    op.execute(f"UPDATE decision SET match_key = {MATCH_KEY}, typed_corrected_plate = corrected_plate")
    op.create_index("decision_by_match_key", "decision", ["match_key", "time"])
