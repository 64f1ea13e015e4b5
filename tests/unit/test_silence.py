from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from gatepost.domain.rules.silence import LONGEST_WHEN_NEW, UsualTraffic

ZONE = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 3, 1, tzinfo=ZONE)  # Summer time begins four weeks later.
DAYS = [MONDAY + timedelta(day) for day in range(63) if day % 7 < 5]
OFFICE = [(day + timedelta(hours=7, minutes=minute)).astimezone(UTC) for day in DAYS for minute in range(600)]


def traffic(times):
    return UsualTraffic(lambda start, end: bisect_right(times, end) - bisect_left(times, start), times[0], ZONE)


def test_no_night_or_weekend_is_overdue_whatever_the_sites_age_or_the_clocks_do():
    assert not any(traffic(OFFICE[:at]).is_overdue(OFFICE[at - 1], OFFICE[at]) for at in range(600, len(OFFICE), 600))


@settings(max_examples=50)
@given(st.integers(1, len(OFFICE) - 1), st.lists(st.integers(0, 20 * 24 * 60), min_size=2, max_size=6))
def test_a_dead_camera_stays_overdue_and_is_so_within_four_days(dies_at, minutes):
    seen, spans = OFFICE[:dies_at], sorted(timedelta(minutes=each) for each in minutes)
    overdue = [traffic(seen).is_overdue(seen[-1], seen[-1] + each) for each in spans]
    assert overdue == sorted(overdue)
    assert all(late for late, span in zip(overdue, spans, strict=True) if span > LONGEST_WHEN_NEW)
