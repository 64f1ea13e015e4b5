"""The audit trail in the database."""

from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import func
from sqlmodel import col, select

from gatepost.domain.access import key_of
from gatepost.domain.audit import AuditEntry
from gatepost.domain.changes import Changes, without_secrets
from gatepost.domain.plate_keys import match_key
from gatepost.storage.database import Transaction
from gatepost.storage.tables import AuditRow, DecisionRow


def _link(transaction: Transaction, row: AuditRow, decision: UUID) -> None:
    """An entry outlasts its decision, so it takes the decision's plate and holder for erasure to find it by."""
    known_as = func.coalesce(DecisionRow.corrected_plate, DecisionRow.registration, DecisionRow.plate)
    query = select(DecisionRow.holder_id, known_as).where(DecisionRow.id == decision)
    if found := transaction.exec(query.with_for_update(read=True, key_share=True)).first():
        row.decision, row.holder, row.plate = decision, row.holder or found[0], row.plate or found[1]


def audit(
    transaction: Transaction,
    actor: str,
    action: str,
    subject: str,
    detail: str = "",
    *,
    note: str = "",
    plate: str | None = None,
    holder: UUID | None = None,
    decision: UUID | None = None,
    changes: Changes | None = None,
) -> None:
    """Adds an entry. Call it in the transaction of the change itself, so that neither can happen without the other.

    `detail` is in Gatepost's own words, and `note` is what a person typed. Erasure finds an entry by its `plate`, which
    is a key, its `holder` or its `decision`, and it takes mentions out of notes. It reads no subject and no detail.
    """
    row = AuditRow(
        time=datetime.now(UTC),
        actor=actor,
        key=key_of(actor),
        action=action,
        subject=subject,
        detail=": ".join(filter(None, (detail, note))),
        has_note=bool(note),
        plate=plate,
        holder=holder,
        changes={name: each.model_dump() for name, each in without_secrets(changes or {}).items()},
    )
    if decision:
        _link(transaction, row, decision)
    row.match_key = row.plate and match_key(row.plate)
    transaction.add(row)


def entries_before(transaction: Transaction, before: int, limit: int) -> list[AuditEntry]:
    """Returns the entries with an id below `before`, newest first."""
    query = select(AuditRow).where(col(AuditRow.id) < before).order_by(col(AuditRow.id).desc()).limit(limit)
    return [AuditEntry(**row.model_dump()) for row in transaction.exec(query)]
