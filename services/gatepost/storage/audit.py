"""Who did what."""

from datetime import UTC, datetime

from sqlmodel import Session

from gatepost.storage.tables import AuditRow

COMMAND_LINE = "command line"


def audit(session: Session, actor: str, action: str, subject: str, detail: str = "") -> None:
    """In the transaction of the change itself, so that neither can happen without the other."""
    session.add(AuditRow(time=datetime.now(UTC), actor=actor, action=action, subject=subject, detail=detail))
