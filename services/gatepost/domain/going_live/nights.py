"""When the sun is down at a place."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

from astral import Observer
from astral.sun import elevation

HORIZON = -0.833
"""The elevation of the sun's centre, in degrees, at sunrise and sunset as almanacs define them."""
STEP = timedelta(minutes=30)
"""How often the sun is looked at. Only near a polar circle is a day or a night shorter."""


def dusks_and_dawns(place: tuple[float, float], since: datetime, until: datetime) -> list[datetime]:
    """The times at which night begins and ends, in turn. If it is night at `since`, that is the first.

    It follows the sun's elevation, since a polar day or night has no sunrise to ask for.
    """
    from scipy.optimize import brentq  # It takes half a second, which no server's start should pay.

    observer = Observer(*place)

    def height(seconds: float) -> float:
        return elevation(observer, datetime.fromtimestamp(seconds, UTC), with_refraction=False) - HORIZON

    times = [(since + step * STEP).timestamp() for step in range((until - since) // STEP + 2)]
    down = [(each, height(each) < 0) for each in times]
    edges = [brentq(height, one, other, xtol=1) for (one, was), (other, now) in pairwise(down) if was != now]
    return [since] * down[0][1] + [datetime.fromtimestamp(each, UTC) for each in edges]
