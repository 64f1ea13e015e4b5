"""Finds a plate or a name in free text, such as a note, whatever its spacing, case or accents."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from gatepost.domain.audit import ERASED
from gatepost.domain.plate_keys import folded, match_key, plate_key

_EVERYDAY_WORDS = (
    "admin again ambulance barrier blocked boss camera city closed contractor courier delivery doctor driver early "
    "entry exit expired family fire flat friend gate guard guest home late main manager none north office open owner "
    "park pass permit plate police post resident school security service south east west staff student taxi test "
    "that this unit visitor with work"
)
_EVERYDAY = re.compile(rf"\d{{1,3}}|(19|20)\d\d|[a-z]{{1,3}}|{'|'.join(_EVERYDAY_WORDS.split())}", re.IGNORECASE)
"""A small number, a year, a short word, or a word that a gatehouse writes every day. Chosen by judgement."""
_CUE = re.compile(r"\b(plate|reg|car|van|vehicle|behind|followed|following|tailgated|tailgating)\W+$", re.IGNORECASE)
"""A word after which even an everyday word names a vehicle."""
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d?([./-])\d\d?\1\d{2,4}|(?P<time>\d\d?(:\d\d)+)")
_IN_A_WORD = "[A-Z0-9\u0370-\u052f]"
"""The characters of a key that continue a word. Chinese, which has no spaces between its words, is not among them."""


@dataclass(frozen=True, order=True)
class Mention:
    """A part of a text that spells a plate or a name."""

    start: int
    end: int
    everyday: bool
    """Whether it is more likely an ordinary word or number, such as admin or 2027."""


class _Spaced(dict[int, str]):
    """A table for `str.translate` that gives each character of a key, folded, or a space for punctuation."""

    def __missing__(self, code: int) -> str:
        self[code] = "" if unicodedata.combining(chr(code)) else folded(plate_key(chr(code))) or " "
        return self[code]


_SPACED = _Spaced()


@lru_cache(maxsize=256)
def _pattern(wanted: str, is_plate: bool) -> re.Pattern[str]:
    """A plate is also known by its readable part, unless that follows other letters and so is another plate's."""
    whole, readable = folded(plate_key(wanted)), match_key(wanted) if is_plate else ""
    starts = {readable: r"(?<!\w)", whole: f"(?<!{_IN_A_WORD})" if re.match(_IN_A_WORD, whole) else ""}
    forms = [starts[key] + " *".join(key) for key in (whole, readable) if key]
    return re.compile(f"({'|'.join(forms) or '(?!)'})(?!{_IN_A_WORD})")


def _is_in_a_date(text: str, start: int, end: int) -> bool:
    """A plate may look like a whole date, such as 12-03-27, but not like a part of one, or like a time."""
    return not any(map(str.isalpha, text[start:end])) and any(
        each.start() < end and start < each.end() and (each["time"] or each.start() < start or end < each.end())
        for each in _DATE_OR_TIME.finditer(text)
    )


def _is_everyday(text: str, start: int, end: int) -> bool:
    found = text[start:end]
    stands_out = found.isupper() and not text.isupper()
    return bool(_EVERYDAY.fullmatch(found)) and not stands_out and not _CUE.search(text[:start])


def mentions(text: str, wanted: str, *, is_plate: bool = True) -> Iterator[Mention]:
    """Yields each place where a text spells a plate or a name."""
    spaced, pattern = text.translate(_SPACED), _pattern(wanted, is_plate)
    if not pattern.search(spaced):
        return
    places = [at for at, each in enumerate(text) for _ in _SPACED[ord(each)]] + [len(text)]
    for found in pattern.finditer(spaced):
        start, end = places[found.start()], max(places[found.end()], places[found.end() - 1] + 1)
        if not _is_in_a_date(text, start, end):
            yield Mention(start, end, _is_everyday(text, start, end))


def without(text: str, found: Iterable[Mention]) -> str:
    """The text with a mark in place of each of these mentions."""
    kept, at = [], 0
    for each in sorted(found):
        if each.start >= at:
            kept += [text[at : each.start], ERASED]
        at = max(at, each.end)
    return "".join([*kept, text[at:]])
