"""Counts of the passages that were allowed, held or denied."""

from datetime import UTC, datetime

from sqlalchemy import Numeric, cast, extract, func
from sqlmodel import col, or_, select

from gatepost.domain.verdict import Outcome
from gatepost.storage.database import Transaction
from gatepost.storage.tables import DecisionRow

QUARTER_HOUR = 900
"""Seconds. Every time zone's offset is a multiple of it, so no quarter of an hour lies in two hours of a site's day."""
_DECIDED = col(DecisionRow.outcome).in_([Outcome.ALLOW, Outcome.REVIEW, Outcome.DENY])


def passages_by_quarter_hour(transaction: Transaction, since: datetime) -> dict[datetime, int]:
    seconds = cast(extract("epoch", col(DecisionRow.time)), Numeric(asdecimal=False))
    query = select((seconds - seconds % QUARTER_HOUR).label("quarter"), func.count())
    rows = transaction.exec(query.where(DecisionRow.time >= since, _DECIDED).group_by("quarter"))
    return {datetime.fromtimestamp(int(quarter), UTC): count for quarter, count in rows}


def guarded_passages(transaction: Transaction, since: datetime) -> list[tuple[bool, str, int]]:
    """Counts those that were held for review or overruled: whether they were held, their tags, and how many."""
    overruled, waits = col(DecisionRow.answer)["overruled"].as_string(), col(DecisionRow.outcome) == Outcome.REVIEW
    query = select(or_(waits, overruled == Outcome.REVIEW).label("held"), col(DecisionRow.tags), func.count())
    query = query.where(DecisionRow.time >= since, _DECIDED, or_(waits, overruled.is_not(None)))
    return [(held, tags, count) for held, tags, count in transaction.exec(query.group_by("held", "tags"))]
