"""Finds out from the records whether a gate's barrier, as it is set up now, has been seen to work."""

from datetime import datetime

from sqlmodel import col, select

from gatepost.domain.audit import MAX_AUDIT_ID
from gatepost.domain.decision import BarrierState
from gatepost.storage.database import Transaction
from gatepost.storage.tables import AuditRow, DecisionRow

WORKED = {
    "gate.opened": True,
    "gate.barrier_tested": True,
    "gate.open_failed": False,
    "gate.barrier_test_failed": False,
}
RECENT_PASSAGES = 1000
"""How many of a gate's passages are searched for a pulse. Chosen by judgement."""


def _by_staff(transaction: Transaction, gate: str, before: int = MAX_AUDIT_ID) -> tuple[datetime, bool] | None:
    actions = col(AuditRow.action).in_([*WORKED, "gate.set", "gate.renamed"])
    query = select(AuditRow).where(actions, AuditRow.subject == gate, col(AuditRow.id) < before)
    for entry in transaction.exec(query.order_by(col(AuditRow.id).desc())):
        if entry.action == "gate.renamed":
            return _by_staff(transaction, entry.changes["name"]["old"], entry.id or 0)
        of_barrier = any(name.startswith("barrier") for name in entry.changes)
        # A test that has changes tried other settings than the stored ones.
        if (entry.action in WORKED) != of_barrier:
            return entry.time, WORKED.get(entry.action, False)
    return None


def _by_traffic(transaction: Transaction, gate: str) -> tuple[datetime, bool] | None:
    query = select(DecisionRow.time, DecisionRow.barrier).where(DecisionRow.gate == gate)
    for time, state in transaction.exec(query.order_by(col(DecisionRow.time).desc()).limit(RECENT_PASSAGES)):
        if state in {BarrierState.OPENED, BarrierState.FAILED}:
            return time, state == BarrierState.OPENED
    return None


def has_opened(transaction: Transaction, gate: str) -> bool:
    """Returns whether the relay took its last pulse, and its settings have not been changed since."""
    news = [each for each in (_by_staff(transaction, gate), _by_traffic(transaction, gate)) if each]
    return bool(news) and max(news)[1]
