"""False alarms and time to notice for silent trigger cameras, on simulated traffic: python benchmarks/silence.py"""

from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Annotated
from zoneinfo import ZoneInfo

import numpy as np
import typer

from gatepost.domain.rules.silence import UsualTraffic

ZONE, DAYS, HOUR = ZoneInfo("Europe/Berlin"), 364, 3600
OFFICE = [0, 0, 0, 0, 0, 1, 6, 22, 28, 12, 5, 4, 6, 7, 3, 2, 2, 1, 1, 0, 0, 0, 0, 0]
HOMES = [1, 0.5, 0.2, 0.2, 0.2, 0.5, 1, 2, 3, 3, 4, 4, 5, 5, 5, 7, 9, 12, 12, 9, 6, 4, 3, 2]
SHIFTS = [0, 0, 0, 0, 0, 30, 2, 2, 3, 2, 2, 2, 2, 30, 2, 1, 1, 1, 0, 0, 0, 20, 0, 0]
SITES = {  # Each hour's share, the vehicles of a working day, and the share of them that come at a weekend.
    "Office, 1,000 a day": (OFFICE, 1000, 0.02),
    "Office, 100 a day": (OFFICE, 100, 0),
    "Factory, 600 a day": (SHIFTS, 600, 0.1),
    "Homes, 400 a day": (HOMES, 400, 0.9),
    "Homes, 40 a day": (HOMES, 40, 0.9),
}
HOLIDAYS = 10


def arrivals(site, rng, holidays):
    """A year's times in seconds. Days and hours vary, a day runs early or late, and vehicles come in convoys."""
    shares, daily, weekend = site
    times, first = [], int(rng.integers(7))
    closed = set(rng.choice([day for day in range(first, DAYS) if day % 7 < 5], holidays, replace=False))
    for day in range(first, DAYS):
        midnight = (datetime(2027, 1, 4, tzinfo=ZONE) + timedelta(day)).timestamp() + rng.normal(0, 600)
        level = daily * (weekend if day % 7 >= 5 or day in closed else 1) * rng.lognormal(0, 0.2)
        for hour, share in enumerate(shares):
            convoys = rng.poisson(level * share / sum(shares) * rng.lognormal(0, 0.3) * 0.7)
            for start in midnight + (hour + rng.random(convoys)) * HOUR:
                times += [start + 15 * place for place in range(rng.geometric(0.7))]
    return sorted(times)


def rule(times):
    def count(start, end):
        return bisect_right(times, end.timestamp()) - bisect_left(times, start.timestamp())

    traffic = UsualTraffic(count, datetime.fromtimestamp(times[0], UTC), ZONE)
    return lambda since, now: traffic.is_overdue(*(datetime.fromtimestamp(each, UTC) for each in (since, now)))


def false_alarms(times):
    """A silence only grows more unusual, so it raises an alarm if it does so at its end."""
    overdue = rule(times)
    return sum(overdue(since, now) for since, now in pairwise(times) if now - since > 600)


def time_to_notice(times, dies_at):
    """The minutes from the first vehicle that a dead camera misses until its alarm, and how many it has missed."""
    overdue, now = rule(times[:dies_at]), times[dies_at]
    while not overdue(times[dies_at - 1], now):
        now += 300
    return (now - times[dies_at]) / 60, bisect_right(times, now) - dies_at


def main(years: Annotated[int, typer.Argument()] = 10, seed: Annotated[int, typer.Argument()] = 1):
    print("Site | false alarms a year | with holidays | in new sites' first 3 weeks | minutes, 50% and 90% | missed")
    for name, site in SITES.items():
        rng = np.random.default_rng(seed)
        plain, with_holidays = ([arrivals(site, rng, each) for _ in range(years)] for each in (0, HOLIDAYS))
        noticed = [
            time_to_notice(times, int(rng.integers(len(times) // 8, len(times) * 9 // 10)))
            for times in plain
            for _ in range(20)
        ]
        minutes, missed = np.array(noticed).T
        rates = [np.mean([false_alarms(each) for each in group]) for group in (plain, with_holidays)]
        new = sum(false_alarms(times[: bisect_right(times, times[0] + 21 * 24 * HOUR)]) for times in plain)
        print(name, *rates, f"{new} in {years}", np.percentile(minutes, [50, 90]).round(), np.median(missed), sep=" | ")


if __name__ == "__main__":
    typer.run(main)
