"""The period of a report, and what night means at this site."""

from datetime import timedelta

from gatepost.application.site import Site
from gatepost.domain.going_live.nights import dusks_and_dawns
from gatepost.domain.going_live.report import Period
from gatepost.platform.location import city_of


def place_of(site: Site) -> tuple[float, float] | None:
    """Returns the site's latitude and longitude or, if they are not set, those of its time zone's city."""
    return site.settings.location or city_of(site.settings.time_zone.key)


def last_days(site: Site, days: int) -> Period:
    now, place = site.clock(), place_of(site)
    since = now - timedelta(days)
    return Period(since, dusks_and_dawns(place, since, now) if place else [])


def night_in_words(site: Site) -> str:
    by_picture = "its picture is dark or has no colour"
    if (place := place_of(site)) is None:
        return f"A passage is by night when {by_picture}. The site's location is not set, so the sun is not counted."
    city = site.settings.time_zone.key.rpartition("/")[2].replace("_", " ")
    where = f"at {place[0]:g}, {place[1]:g}" if site.settings.location else f"in {city}"
    return f"A passage is by night when the sun is down {where}, or {by_picture}."
