"""Where on earth a site is."""

import re
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import BeforeValidator, Field
from pydantic_settings import NoDecode


def _pair(value: object) -> object:
    if isinstance(value, str) and value.count(",") != 1:
        raise ValueError("must be latitude,longitude in degrees, such as 52.52,13.40")
    return value.split(",") if isinstance(value, str) else value


Location = Annotated[
    tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]] | None,
    NoDecode,
    BeforeValidator(_pair),
]


@cache
def city_of(zone: str) -> tuple[float, float] | None:
    """Returns the latitude and longitude of the city after which a time zone is named. UTC has none."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    if not (row := re.search(rf"\t([+-])(\d\d)(\d\d)\d*([+-])(\d\d\d)(\d\d)\d*\t{re.escape(zone)}\s", table)):
        return None
    latitude, longitude = (int(f"{row[at]}1") * (int(row[at + 1]) + int(row[at + 2]) / 60) for at in (1, 4))
    return latitude, longitude
