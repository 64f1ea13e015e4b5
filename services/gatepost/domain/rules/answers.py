"""Which answers of a guard a decision takes."""

from gatepost.domain.decision import BarrierState
from gatepost.domain.records import DecisionRecord
from gatepost.domain.verdict import Outcome


def objection_to(record: DecisionRecord, outcome: Outcome, version: int | None, has_cause: bool) -> str | None:
    """Why an answer is refused, if it is.

    A second answer can only let a vehicle in that still waits. It must show that the guard knows of the first: by its
    version, or by a cause such as a new pass.
    """
    shut = record.outcome is not Outcome.ALLOW or record.barrier in {BarrierState.FAILED, BarrierState.VEHICLE_GONE}
    lets_in = shut and outcome is Outcome.ALLOW
    knows = version == record.version or (version is None and has_cause)
    if record.answer and not (lets_in and knows):
        return f"{record.answer.by} has already answered {record.answer.outcome or record.outcome}."
    if record.outcome is Outcome.ALLOW and not lets_in:
        return "This vehicle has already been allowed."
    if version not in {None, record.version}:
        return "This decision has changed since you saw it. Look at it again."
    if version is None and record.late_alert:
        return "An alert has been raised since this review began. Look at it again, and answer with its version."
    return None
