"""The audit trail in the database."""

from datetime import UTC, datetime

from sqlmodel import col, select

from gatepost.domain.audit import AuditEntry
from gatepost.storage.database import Transaction
from gatepost.storage.tables import AuditRow


def audit(transaction: Transaction, actor: str, action: str, subject: str, detail: str = "") -> None:
    """Adds an entry. Call it in the transaction of the change itself, so that neither can happen without the other."""
    transaction.add(AuditRow(time=datetime.now(UTC), actor=actor, action=action, subject=subject, detail=detail))


def entries_before(transaction: Transaction, before: int, limit: int) -> list[AuditEntry]:
    """Returns the entries with an id below `before`, newest first."""
    query = select(AuditRow).where(col(AuditRow.id) < before).order_by(col(AuditRow.id).desc()).limit(limit)
    return [AuditEntry(**row.model_dump()) for row in transaction.exec(query)]
