"""Turns one row's cells into an entry."""

from zoneinfo import ZoneInfo

from gatepost.application.spreadsheets.dates import DateOrder, parse_moment
from gatepost.application.spreadsheets.fields import DATES, STATUSES
from gatepost.application.spreadsheets.plate_cells import whole_number
from gatepost.application.spreadsheets.words import (
    cached_key,
    is_no_limit,
    is_nothing,
    is_placeholder,
    keys,
    says_blocked,
    says_yes,
)
from gatepost.domain.plate_keys import typed_plate
from gatepost.domain.registry import Entry

MAX_TEXT_LENGTH = 200
"""The most characters in one cell. Chosen by judgement."""
MAX_ON_SITE = 100_000
"""The highest limit on a permit's vehicles on site. Chosen by judgement."""
_KINDS = {
    key: kind
    for kind, words in {
        "person": "person, individual",
        "flat": "flat, apartment, unit, house, household",
        "firm": "firm, company, business, organisation, organization",
    }.items()
    for key in keys(words)
}


def parse_entry(cells: dict[str, str], order: DateOrder | None, zone: ZoneInfo) -> Entry:
    """Turns one row's cells into an entry, or raises a ValueError that says what is wrong."""
    entry: Entry = {}
    for field, text in cells.items():
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(f"its {field} is over {MAX_TEXT_LENGTH} characters")
        if field == "plate":
            entry[field] = typed_plate(text)
        elif field in DATES:
            entry[field] = None if is_no_limit(text) else parse_moment(text, order, zone, end=field == "valid_until")
        elif field in STATUSES:
            if (blocked := is_blocked(field, text)) is not None:
                entry["blocked"] = blocked or entry.get("blocked", False)
        elif field in ("permit_serial", "holder_reference"):
            entry[field] = None if is_placeholder(text) else " ".join(whole_number(text).split())
        elif field == "max_on_site":
            entry[field] = _limit(text)
        elif field == "holder_kind":
            entry[field] = _kind(text)
        else:
            entry[field] = " ".join(text.split()) or None
    if all(map(entry.get, DATES)) and entry["valid_from"] > entry["valid_until"]:
        raise ValueError("it ends before it begins")
    return entry


def is_blocked(field: str, text: str) -> bool | None:
    """Reads a cell of a status column, or of a yes-or-no column of either polarity. None leaves the status as it is."""
    if (blocked := says_blocked(text)) is not None:
        return blocked
    if field == "status":
        if not text:
            return None
        hint = "; for yes and no, map the column to `active` or `blocked`" * (says_yes(text) is not None)
        raise ValueError(f"its status is {text!r}, not active or blocked{hint}")
    if is_nothing(text):
        return True if field == "active" else None  # In a column of ticks, a blank is the no.
    if (yes := says_yes(whole_number(text))) is None:
        raise ValueError(f"its `{field}` column says {text!r}, not yes or no")
    return yes == (field == "blocked")


def _limit(text: str) -> int | None:
    if is_no_limit(text):
        return None
    if not (number := whole_number(text)).isdecimal() or not 1 <= int(number) <= MAX_ON_SITE:
        raise ValueError(f"its max_on_site is {text!r}, not a whole number from 1 to {MAX_ON_SITE:,}")
    return int(number)


def _kind(text: str) -> str | None:
    if not is_nothing(text) and cached_key(text) not in _KINDS:
        raise ValueError(f"its holder_kind is {text!r}, not person, flat or firm")
    return _KINDS.get(cached_key(text))
