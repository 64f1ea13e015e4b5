"""How a decision's outcome looks. Green means that the vehicle could drive in, so a shut barrier is never green."""

from typing import NamedTuple

from gatepost.domain.decision import BarrierState, Decision
from gatepost.domain.verdict import Outcome


class Look(NamedTuple):
    """A badge's CSS class, with a mark and words, so that no meaning rests on its colour."""

    style: str
    mark: str
    words: str


_BY_OUTCOME = {
    Outcome.ALLOW: Look("allow", "✓", "Allowed"),
    Outcome.REVIEW: Look("review", "?", "Review"),
    Outcome.DENY: Look("deny", "✕", "Denied"),
    Outcome.PENDING: Look("pending", "…", "Approaching"),
    Outcome.NONE: Look("none", "–", "Passed by"),  # noqa: RUF001
}
_NOT_OPEN: dict[BarrierState | None, Look] = {
    BarrierState.WAITING: Look("pending", "…", "Opening"),
    BarrierState.FAILED: Look("deny", "!", "Did not open"),
    BarrierState.VEHICLE_GONE: Look("review", "!", "Stayed shut"),
}


def look_of(decision: Decision) -> Look:
    usual = _BY_OUTCOME[decision.outcome]
    return _NOT_OPEN.get(decision.barrier, usual) if decision.outcome is Outcome.ALLOW else usual
