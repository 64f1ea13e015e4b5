"""Traffic in figures."""

from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel
from sqlmodel import Session, col, select

from gatepost.domain.names import name_key
from gatepost.domain.reasons import Reason
from gatepost.domain.verdict import Outcome
from gatepost.storage.tables import DecisionRow


class Statistics(BaseModel):
    passages: int
    by_hour: list[int]
    """For each hour of the site's day."""
    without_a_guard: float | None
    """The share that was neither held for review nor overruled."""
    review_reasons: dict[Reason, int]
    """Commonest first."""


def statistics(session: Session, since: datetime, zone: ZoneInfo) -> Statistics:
    decided = col(DecisionRow.outcome).in_([Outcome.ALLOW, Outcome.REVIEW, Outcome.DENY])
    query = select(
        DecisionRow.time, DecisionRow.outcome, DecisionRow.tags, col(DecisionRow.answer)["overruled"].as_string()
    )
    by_hour, guarded, reviewed = [0] * 24, 0, Counter[str]()
    for time, outcome, tags, overruled in session.exec(query.where(DecisionRow.time >= since, decided)):
        by_hour[time.astimezone(zone).hour] += 1
        guarded += outcome == Outcome.REVIEW or overruled is not None
        if Outcome.REVIEW in (outcome, overruled):
            reviewed.update(tags.split())
    reasons = Counter({reason: reviewed[f"reason:{name_key(reason)}"] for reason in Reason})
    return Statistics(
        passages=sum(by_hour),
        by_hour=by_hour,
        without_a_guard=1 - guarded / sum(by_hour) if any(by_hour) else None,
        review_reasons=dict((+reasons).most_common()),
    )
