"""Reads a cell of the plate column, which may hold several plates, or words that are none."""

import re

from gatepost.application.spreadsheets.words import is_placeholder
from gatepost.domain.plate_keys import plate_key

LONGEST_PLATE = 11
"""The most letters and digits of a usual plate, which India's have. A longer cell may hold two."""
SURE_LENGTH = 5
"""From how many letters and digits a part of a cell is a plate of its own, however it is set off. By judgement."""
_WHOLE_NUMBER = re.compile(r"(\d+(?=[.,]00?$)|\d{4,})[.,]0+")
_LIST = re.compile(r"\s*[\n\r,;|、\uff0c\uff1b]\s*|\s+\+\s+")
_JOINER = re.compile(r"\s*(?:[&\\\uff0f]|(?<!\bN)/|/(?!A\b))\s*|\s+(?:and|or)\s+", re.IGNORECASE)
"""Marks that may part two plates, or two groups of one. The stroke of N/A is neither."""
_WORD = re.compile(r"\b[A-Z][a-z]{3,}\b|\b[a-z]{4,}\b")
_DATE = re.compile(r"(19|20)\d\d-[01]\d-[0-3]\d([ T].*)?|[0-3]?\d/[0-3]?\d/(19|20)\d\d")


def whole_number(text: str) -> str:
    """Text without the .0 that a program adds to a number."""
    return match[1] if (match := _WHOLE_NUMBER.fullmatch(text)) else text


def looks_like_plate(text: str) -> bool:
    """Whether text is short and has a digit but no word. A plate need not, so this only settles doubts."""
    return 1 < len(plate_key(text)) <= LONGEST_PLATE and any(map(str.isdigit, text)) and not _WORD.search(text)


def listed(text: str) -> list[str]:
    """The items of a cell such as `Audi / Ford`."""
    return [item for part in _LIST.split(text) for item in _JOINER.split(part) if item]


def plates_in(text: str) -> list[str]:
    """Returns the plates in a cell, as typed. Raises a ValueError if it could be one plate or several."""
    if text.isalnum() or not text:
        return [text]
    if _DATE.fullmatch(text):
        raise ValueError(f"its plate is the date {text}; format the column as text and type the plate again")
    text = whole_number(text)
    parts = [whole_number(each) for each in listed(text) if not is_placeholder(each)]
    if len(listed(text)) == 1:
        return _parted_by_spaces(parts[0]) if parts else [text]
    sure = [each for each in parts if len(plate_key(each)) >= SURE_LENGTH]
    mixed = [each for each in parts if any(map(str.isalpha, each)) and any(map(str.isdigit, each))]
    set_apart = _LIST.search(text) or any(" " in each for each in _JOINER.findall(text))
    if parts and all(looks_like_plate(each) and (each in sure or (set_apart and each in mixed)) for each in parts):
        return parts
    is_one = len(plate_key(text)) <= LONGEST_PLATE and not {*sure} & {*mixed} and len(mixed) < len(parts)
    if is_one and not _LIST.search(text):
        return [text]
    raise _unclear(text)


def _parted_by_spaces(text: str) -> list[str]:
    """Parts an overlong cell where that leaves two plates."""
    if len(text) <= LONGEST_PLATE or len(plate_key(text)) <= LONGEST_PLATE:
        return [text]
    halves = [[text[: gap.start()], text[gap.end() :]] for gap in re.finditer(r"[\s-]+", text)]
    found = [pair for pair in halves if _are_two_plates(pair)]
    if len(found) > 1:
        raise _unclear(text)
    return found[0] if found else [text]


def _are_two_plates(halves: list[str]) -> bool:
    """A plate may be a town's name and a number, so both halves must have letters, or neither."""
    are_alike = len({any(map(str.isalpha, each)) for each in halves}) == 1
    return are_alike and all(looks_like_plate(each) and len(plate_key(each)) >= SURE_LENGTH for each in halves)


def _unclear(text: str) -> ValueError:
    return ValueError(f"{text[:40]!r} is not a plate, or a clear list of plates; give each vehicle a row of its own")
