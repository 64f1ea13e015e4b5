"""Turns an Excel cell's number into text, by the cell's number format."""

import re
from datetime import datetime, time
from functools import lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

_EAST_ASIAN_DATES = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd")
STANDARD_FORMATS: dict[int, str] = _EAST_ASIAN_DATES | BUILTIN_FORMATS
"""The formats that a workbook names only by their number."""
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.')
_CONDITION = re.compile(r"\[<=(\d+)\]")
_is_date = lru_cache(256)(is_date_format)


def shown_number(value: float, code: str, counts_from_1904: bool) -> str:
    """A date in ISO form, a whole number with its format's zeros and letters, and any other number plainly."""
    if _is_date(code):
        try:
            moment = from_excel(value, MAC_EPOCH if counts_from_1904 else WINDOWS_EPOCH)
        except (OverflowError, ValueError):
            return "#NUM!"
        return shown_moment(moment) if isinstance(moment, datetime) else str(moment)
    if not value.is_integer():
        return repr(value)
    return _in_pattern(int(value), code) if value >= 0 and code != "General" else str(int(value))


def shown_moment(moment: datetime) -> str:
    return str(moment.date() if moment.time() == time.min else moment)


def _in_pattern(number: int, code: str) -> str:
    """Fills a format such as 000000, 00-000-00 or "P"0000 from the right."""
    sections, limit = code.split(";"), _CONDITION.search(code)  # Phone numbers choose a section by their size.
    tokens = _TOKEN.findall(sections[-1] if limit and number > int(limit[1]) else sections[0])
    places = [at for at, token in enumerate(tokens) if token in "0#?"]
    if not places or not {*tokens}.isdisjoint(".,%Ee/"):
        return str(number)
    shown = ["" if token[0] in "[_*" else token.removeprefix("\\").strip('"') for token in tokens]
    digits = list(str(number))
    for at in reversed(places):
        shown[at] = digits.pop() if digits else "0" * (tokens[at] == "0")
    shown[places[0]] = "".join(digits) + shown[places[0]]
    return "".join(shown)
