"""Counts a gate's passages for its report. The index `decision_by_own_outcome` holds all that is read of them."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, and_, case, false, func, select, true

from gatepost.domain.going_live.figures import Facts
from gatepost.domain.going_live.marks import Judgement
from gatepost.domain.going_live.report import Period
from gatepost.domain.reasons import Reason
from gatepost.domain.verdict import Outcome
from gatepost.storage.database import Transaction
from gatepost.storage.mark_tables import MarkRow
from gatepost.storage.prepared import run
from gatepost.storage.tables import DecisionRow

DECISION = DecisionRow.metadata.tables["decision"].c
MARK = MarkRow.metadata.tables["mark"].c
MARK_APPLIES = and_(MARK.decision == DECISION.id, MARK.decided == DECISION.own_outcome)
IS_MARKED = DECISION.id.in_(select(MarkRow.metadata.tables["mark"].alias().c.decision))
UNINDEXED_GATE = DECISION.gate.concat("")
"""With these two, SQLite starts from the few marks or pictures, and not from all of the gate's decisions."""
_STOPS = [Outcome.REVIEW, Outcome.DENY]
_VEHICLE = func.coalesce(DECISION.registration, DECISION.corrected_plate, DECISION.plate)


class Stopped(NamedTuple):
    """One vehicle's stops at a gate."""

    plate: str
    passages: int
    stops: int
    by_night: int
    reason: Reason
    decision: UUID
    camera: str


def _sun_is_down(edges: Sequence[datetime], down: bool = False) -> ColumnElement[bool]:
    """A binary search in SQL, so that a row costs a few comparisons however many nights there are."""
    if not edges:
        return true() if down else false()
    middle = len(edges) // 2
    later = _sun_is_down(edges[middle + 1 :], down != (middle % 2 == 0))
    return case((DECISION.time < edges[middle], _sun_is_down(edges[:middle], down)), else_=later)


def is_night(period: Period) -> ColumnElement[bool]:
    return case((DECISION.dark, true()), else_=_sun_is_down(period.dusks_and_dawns))


def counted(gate: str, period: Period, column: ColumnElement[str] = DECISION.gate) -> ColumnElement[bool]:
    """The condition that a passage counts in a gate's report. A free exit is no decision, and would flatter it."""
    decided = DECISION.own_outcome.in_([Outcome.ALLOW, *_STOPS])
    return and_(column == gate, decided, DECISION.time >= period.since, ~DECISION.free_exit)


def _facts(period: Period) -> list[ColumnElement[Any]]:
    return [
        is_night(period).label("night"),
        DECISION.own_outcome,
        DECISION.own_reason,
        DECISION.outcome,
        DECISION.waited,
        DECISION.registration.is_not(None).label("registered"),
        DECISION.corrected_plate.is_not(None).label("corrected"),
    ]


def _as_facts(row: Sequence[Any]) -> Facts:
    night, decided, reason, outcome, waited, registered, corrected = row
    return Facts(bool(night), Outcome(decided), reason, Outcome(outcome), waited, bool(registered), bool(corrected))


def count_marked(transaction: Transaction, gate: str, period: Period) -> Counter[Facts]:
    """Returns how many of the marked passages have each set of facts."""
    columns = [*_facts(period), MARK.judgement, (MARK.sampled & ~MARK.due).label("sampled")]
    query = select(*columns, func.count()).select_from(MarkRow).join(DecisionRow, MARK_APPLIES)
    query = query.where(IS_MARKED, counted(gate, period, UNINDEXED_GATE), MARK.judgement.is_not(None)).group_by(
        *columns
    )
    return Counter(
        {
            _as_facts(facts)._replace(judgement=Judgement(judgement), sampled=bool(sampled)): count
            for *facts, judgement, sampled, count in run(transaction, query)
        }
    )


def count_passages(transaction: Transaction, gate: str, period: Period) -> Counter[Facts]:
    """Returns how many passages have each set of facts. The few that are marked are counted apart, to spare a join."""
    marked, columns = count_marked(transaction, gate, period), _facts(period)
    query = select(*columns, func.count()).where(counted(gate, period)).group_by(*columns)
    counts = Counter({_as_facts(facts): count for *facts, count in run(transaction, query)})
    for facts, count in marked.items():
        counts[facts._replace(judgement=None, sampled=False)] -= count
    return +counts + marked


def most_stopped(transaction: Transaction, gate: str, period: Period, least: int, limit: int) -> list[Stopped]:
    """Returns the vehicles that were stopped most. Those that are blocked, or that a guard turned away, should be."""
    here = and_(DECISION.gate == gate, DECISION.time >= period.since)
    turned_away = and_(DECISION.own_outcome == Outcome.REVIEW, DECISION.outcome == Outcome.DENY)
    stopped = and_(here, DECISION.own_outcome.in_(_STOPS), DECISION.own_reason != Reason.BLOCKED, ~turned_away)
    stops = func.count()
    query = select(_VEHICLE, stops).where(stopped, _VEHICLE.is_not(None)).group_by(_VEHICLE).having(stops >= least)
    found = []
    for plate, count in run(transaction, query.order_by(stops.desc(), _VEHICLE).limit(limit)).all():
        own = and_(stopped, plate == _VEHICLE)
        by_reason = select(DECISION.own_reason, stops.filter(is_night(period)), func.max(DECISION.time).label("last"))
        reasons = run(
            transaction, by_reason.where(own).group_by(DECISION.own_reason).order_by(stops.desc(), "own_reason")
        ).all()
        reason, _, last = reasons[0]
        latest = select(DECISION.id, DECISION.camera).where(own, DECISION.time == last, DECISION.own_reason == reason)
        passages = select(stops).where(DECISION.registration == plate, counted(gate, period, UNINDEXED_GATE))
        if row := run(transaction, latest).first():  # Unless it has been erased meanwhile.
            total, by_night = run(transaction, passages).scalar_one(), sum(each[1] for each in reasons)
            found.append(Stopped(plate, max(total, count), count, by_night, Reason(reason), *row))
    return found
