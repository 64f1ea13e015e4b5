"""Tells the rows that list no vehicle, such as placeholders, totals and footers, from those that do."""

import re
from collections.abc import Collection
from typing import NamedTuple

from gatepost.application.spreadsheets.dates import looks_like_date
from gatepost.application.spreadsheets.grid import NO_VALUE, Row
from gatepost.application.spreadsheets.plate_cells import LONGEST_PLATE, SURE_LENGTH, looks_like_plate
from gatepost.application.spreadsheets.words import is_error, is_placeholder, says_blocked
from gatepost.domain.plate_keys import plate_key

PLACEHOLDER, TOTAL, NOTE = "a placeholder, not a plate", "a total", "a note or a footer"
_COUNTED = r"(rows?|records?|vehicles?|cars?|permits?|plates|registrations|entries|results?)"
_TOTAL = re.compile(
    r"(((grand|sub)[ -]?)?totals?|count|sum|summe|gesamt|(number|no\.?) of)( number of)?"
    rf"( ({_COUNTED}|count|for .*))?([\s:=(]+\d*\)?( {_COUNTED})?)?|.+ (sub)?total:?|\d+ {_COUNTED}\b.*|totals?\b.*:.*",
    re.IGNORECASE,
)
_LABELLED_OR_FRAMED = re.compile(r"[^:]*[^\W\d]{3}: .+|[(\[*].*[)\]*]")
"""Such as `Rows: 25`, `(25 rows)` or `*** END ***`."""
_NOTE = re.compile(
    r"\W*(page \d|printed|generated|exported|created|prepared|produced|(last )?updated|as (of|at)\b|end of\b|"
    r"confidential|notes?\b|source\b|report\b|signed\b|key:|legend\b|©|copyright).*|[*#=].*",
    re.IGNORECASE | re.DOTALL,
)
_EXCUSE = re.compile(r"\b(tb[acd]|n/[ak]|no|none|not|unknown|awaiting|pending|see|same as|ditto)\b", re.IGNORECASE)
_SUM = re.compile(rf"[\d.,]+|{NO_VALUE}")
LONGEST_VANITY_PLATE = 8
"""Up to how many letters and digits a text in capitals, such as PAGE 1, is a plate whatever it says. By judgement."""


class Skipped(NamedTuple):
    """A row that was not imported."""

    row: int
    text: str
    why: str


def why_no_vehicle(number: int, row: Row, plate: str, limits: Collection[int], spanned: bool) -> str | None:
    """Says why a row lists no vehicle, if it does not. `limits` are the columns of dates, statuses and permits."""
    if plate.isupper() and plate.isalnum() and not plate.isalpha():  # Most rows end here.
        return None
    if plate and is_placeholder(plate) and not is_error(plate):
        return PLACEHOLDER
    texts = [*dict.fromkeys(row.values())]
    is_alone = len(texts) == 1 and not is_error(texts[0]) and not looks_like_plate(texts[0])
    if is_alone and (spanned or not plate or _is_remark(plate)):
        return footer_kind(texts[0]) or NOTE
    if plate.isupper() and ":" not in plate and len(plate_key(plate)) <= LONGEST_VANITY_PLATE and plate != NO_VALUE:
        is_count = len(texts) == 1 and re.fullmatch(r"TOTAL \d+", plate)
        return TOTAL if is_count or plate_key(plate) in ("TOTAL", "TOTALS", "SUBTOTAL") else None
    if not plate:
        return footer_kind(texts[0])
    if _EXCUSE.search(plate) and not any(map(str.isdigit, plate)) and not is_error(plate):
        return PLACEHOLDER
    if any(at in limits and not _SUM.fullmatch(text) and text != texts[0] for at, text in row.items()):
        return None
    if _SUM.fullmatch(plate):  # It may as well be the plate of a firm that is called Total something.
        is_no_count = plate.isdecimal() and len(plate) >= SURE_LENGTH and len(plate) > len(str(number))
        return TOTAL if _TOTAL.fullmatch(texts[0]) and not is_no_count else None
    return footer_kind(texts[0] if looks_like_date(plate) else plate) if not is_error(plate) else None


def footer_kind(text: str) -> str | None:
    """Says whether text is worded as a total or a footer is."""
    is_total = _TOTAL.fullmatch(text) or text.casefold().startswith("total ")
    return TOTAL if is_total else NOTE if _NOTE.fullmatch(text) else None


def _is_remark(text: str) -> bool:
    """Whether the only text of a row, which does not look like a plate, is something else."""
    is_marked = _LABELLED_OR_FRAMED.fullmatch(text) and not any(map(_is_mixed, text.split()))
    is_day = " " in text and looks_like_date(text)
    return bool(is_marked) or is_day or _is_prose(text) or announces_blocks(text)


def _is_prose(text: str) -> bool:
    words = [word for word in text.split() if word.isalpha() and word[1:].islower()]
    return len(plate_key(text)) > LONGEST_PLATE and len(words) > 1 and not any(map(_is_mixed, text.split()))


def _is_mixed(word: str) -> bool:
    return word.isalnum() and word[0].isalpha() and not word.isalpha()


def announces_blocks(text: str) -> bool:
    """Whether a note such as "Banned vehicles" may head a list of cars that must not be let in."""
    return any(says_blocked(word) or says_blocked(word.removesuffix("s")) for word in text.split())
