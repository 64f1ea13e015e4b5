"""Whether a camera has been without traffic for longer than is usual for it, at that hour and on that weekday."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low
from zoneinfo import ZoneInfo

WEEK = timedelta(weeks=1)
WEEKS_COMPARED = 5
"""How many earlier weeks say what is usual. Their median outvotes a holiday or two. Chosen by judgement."""
MISSED_PASSAGES = 15
"""How many usual passages must fail to come. Chosen with benchmarks/silence.py, like the next three."""
MISSED_WHILE_LEARNING = 25
"""How many more must fail to come with one week to compare. With two weeks it is half of this, and so on."""
SLACK = timedelta(minutes=25)
"""How much later a rush may begin, or earlier end, than in other weeks."""
LEAD_IN = timedelta(hours=3)
"""The time before a silence that shows whether the day is a quiet one, such as a holiday."""
LEAD_IN_PRIOR = 3
"""The passages added to both counts of that time, so that a few more or less say little. Chosen by judgement."""
LONGEST_WHEN_NEW = timedelta(days=4)
"""The longest silence of a camera with no week to compare. It outlasts a long weekend."""
LONGEST = timedelta(days=14)
"""The longest silence of any camera, however little traffic it has. Chosen by judgement."""
BUSY_HOUR_PASSAGES = 10
"""The usual passages from which an hour is not a quiet one. Chosen by judgement."""
HEARTBEATS_KEPT = 6
"""How many events without a picture must come at an even pace to count as a heartbeat. Chosen by judgement."""
MIN_HEARTBEAT = timedelta(seconds=5)
"""The shortest heartbeat. Cameras repeat other events, such as motion, more quickly. Chosen by judgement."""
HEARTBEAT_JITTER = 1.2
"""How many times as long as the shortest the longest gap between heartbeats may be. Chosen by judgement."""
MISSED_HEARTBEATS = 5
"""How many heartbeats must fail to come. Chosen by judgement."""


@dataclass(frozen=True)
class UsualTraffic:
    """One camera's earlier passages."""

    count: Callable[[datetime, datetime], int]
    """Counts those between two times."""
    first: datetime | None
    """The time of the earliest."""
    zone: ZoneInfo

    def weeks_before(self, moment: datetime) -> int:
        """How many earlier weeks there are to compare with."""
        return max(0, min(WEEKS_COMPARED, (moment - (self.first or moment)) // WEEK))

    def usual(self, start: datetime, end: datetime, weeks: int) -> int:
        """The passages in these hours of a usual week. They are hours of the site's clock, summer time or not."""
        start, end = start.astimezone(self.zone), end.astimezone(self.zone)
        return median_low(self.count(start - back * WEEK, end - back * WEEK) for back in range(1, weeks + 1))

    def is_overdue(self, since: datetime, now: datetime) -> bool:
        """Whether it is too unusual that no vehicle has come since that time."""
        if not (weeks := self.weeks_before(since)):
            return now - since > LONGEST_WHEN_NEW
        if not 2 * SLACK < now - since <= LONGEST:
            return now - since > LONGEST
        missed, needed = self.usual(since + SLACK, now - SLACK, weeks), MISSED_PASSAGES + MISSED_WHILE_LEARNING / weeks
        return missed >= needed and missed * self._level(since, weeks) >= needed

    def _level(self, until: datetime, weeks: int) -> float:
        """The share of its usual traffic that the camera had before that time."""
        seen, usual = self.count(until - LEAD_IN, until), self.usual(until - LEAD_IN, until, weeks)
        return min(1, (seen + LEAD_IN_PRIOR) / (usual + LEAD_IN_PRIOR))

    def is_quiet_hour(self, moment: datetime) -> bool:
        """Whether the hour around this time is known to have little traffic."""
        weeks, half = self.weeks_before(moment), timedelta(minutes=30)
        return bool(weeks) and self.usual(moment - half, moment + half, weeks) < BUSY_HOUR_PASSAGES


def heartbeat_has_stopped(heartbeats: Sequence[datetime], last_contact: datetime, silence: timedelta) -> bool:
    """Whether a camera that had a steady heartbeat until its last contact has missed too many."""
    if len(heartbeats) < HEARTBEATS_KEPT:
        return False
    gaps = [later - earlier for earlier, later in pairwise(heartbeats)]
    steady = min(gaps) >= MIN_HEARTBEAT and max(gaps) <= HEARTBEAT_JITTER * min(gaps)
    return steady and last_contact - heartbeats[-1] <= max(gaps) and silence > MISSED_HEARTBEATS * max(gaps)
