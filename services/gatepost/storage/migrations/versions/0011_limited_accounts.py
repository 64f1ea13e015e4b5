"""Gates and scopes for users and keys, and single sign-on. A stored user or key keeps its role, at all gates."""

from alembic import op
from sqlalchemy import JSON, Column, String

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("api_key", Column("scopes", JSON, nullable=False, server_default="[]"))
    op.add_column("api_key", Column("gates", JSON))
    op.add_column("visitor_pass", Column("gates", JSON))
    op.add_column("staff_user", Column("gates", JSON))
    op.add_column("staff_user", Column("subject", String))
    op.create_index("ix_staff_user_subject", "staff_user", ["subject"], unique=True)
