"""The audit trail, which says who did what."""

from datetime import datetime

from gatepost.domain.frozen import Frozen

COMMAND_LINE = "command line"
"""The actor of every change that a `gatepost` command makes."""
ERASED = "(erased)"
"""The subject of an entry whose plate has been erased."""
MAX_AUDIT_ID = 2**31 - 1
"""The highest id that an entry can have, which is the limit of PostgreSQL's integer type."""


class AuditEntry(Frozen):
    """One action in the audit trail."""

    id: int | None = None
    time: datetime
    actor: str
    action: str
    subject: str
    detail: str = ""
