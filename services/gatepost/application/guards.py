"""What a guard can do: answer a decision, open a gate, hold it open."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import update
from sqlmodel import Session, col, select

from gatepost.application.camera_session import open_camera_session
from gatepost.application.policy_context import PolicyContextLoader
from gatepost.domain.decision import Answer, BarrierState, Decision
from gatepost.domain.rules.site import Barrier, Gate
from gatepost.domain.verdict import Outcome
from gatepost.platform.errors import Conflict
from gatepost.storage.audit import audit
from gatepost.storage.decisions import as_decision, decision_row
from gatepost.storage.outbox import announce
from gatepost.storage.samples import unlearn
from gatepost.storage.site_settings import get_setting
from gatepost.storage.tables import DecisionRow, HoldRow, PresenceRow

UNANSWERED_AFTER = timedelta(seconds=30)


def answer(
    session: Session,
    context_loader: PolicyContextLoader,
    decision: UUID,
    outcome: Outcome,
    by: str,
    note: str,
    now: datetime,
) -> Decision:
    """The first answer stands. It opens the barrier only while that vehicle is still at the gate."""
    row = decision_row(session, decision)
    with open_camera_session(session, context_loader, row.camera, now) as camera_session:
        session.flush()
        session.refresh(row)  # It may have changed while we waited for our turn.
        if row.answer:
            raise Conflict(f"{row.answer['by']} has already answered {row.outcome}.")
        if row.outcome == Outcome.ALLOW:
            raise Conflict("This vehicle has already been allowed.")
        row.answer = Answer(by=by, time=now, overruled=Outcome(row.outcome), note=note).model_dump(mode="json")
        row.outcome, passage = outcome, camera_session.passages.get(decision)
        if outcome is Outcome.ALLOW:
            if passage and camera_session.at_gate(decision):
                passage.opened, passage.last_vouched = False, now
                camera_session.recorder.let_through(
                    row,
                    passage,
                    row.corrected_plate or row.registration or row.plate,
                    camera_session.policy_context(passage),
                )
            else:
                row.barrier = BarrierState.VEHICLE_GONE
        if passage:
            passage.outcome, passage.by_guard = outcome, True
        announce(session, "decision.made", row, now)
        audit(session, by, f"decision.{outcome}", str(decision), note)
        return as_decision(row)


def correct_plate(session: Session, decision: UUID, plate: str, by: str) -> Decision:
    """The read stays as it was read."""
    row = decision_row(session, decision)
    row.corrected_plate = plate
    if plate != row.registration:
        unlearn(session, decision)
    session.exec(update(PresenceRow).where(col(PresenceRow.decision) == decision).values(plate=plate))
    audit(session, by, "decision.plate_corrected", str(decision), plate)
    return as_decision(row)


def report_unanswered(session: Session, now: datetime) -> None:
    """Once for each review, whichever replica gets there first."""
    overdue = (
        DecisionRow.outcome == Outcome.REVIEW,
        col(DecisionRow.time).between(now - timedelta(hours=1), now - UNANSWERED_AFTER),
        ~col(DecisionRow.notified),
    )
    for row in session.exec(select(DecisionRow).where(*overdue)).all():
        claim = update(DecisionRow).where(col(DecisionRow.id) == row.id, ~col(DecisionRow.notified))
        if session.exec(claim.values(notified=True)).rowcount:
            announce(session, "review.unanswered", row, now)


def barrier_of(session: Session, name: str) -> Barrier:
    gate = get_setting(session, Gate, name)
    if gate.barrier is None:
        raise Conflict("This gate has no barrier set up.")
    if gate.shadow:
        raise Conflict("This gate is in shadow mode, so it opens nothing.")
    return gate.barrier


def hold_open(session: Session, gate: str, by: str, note: str, now: datetime) -> None:
    barrier_of(session, gate)
    session.merge(HoldRow(gate=gate, renew_at=now))
    audit(session, by, "gate.held_open", gate, note)


def release(session: Session, gate: str, by: str) -> None:
    get_setting(session, Gate, gate)
    if hold := session.get(HoldRow, gate):
        session.delete(hold)
        audit(session, by, "gate.released", gate)
