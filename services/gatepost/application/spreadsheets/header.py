"""Finds a sheet's header, below any title and on one row or two."""

from itertools import pairwise
from typing import NamedTuple

from gatepost.application.spreadsheets.fields import Headings
from gatepost.application.spreadsheets.grid import Row, Sheet
from gatepost.application.spreadsheets.plate_cells import looks_like_plate
from gatepost.application.spreadsheets.sheet import top_rows


class Header(NamedTuple):
    """The headings by column, and the numbers of the rows that they stand in."""

    headings: Row
    numbers: list[int]


def plate_columns(row: Row, known: Headings) -> list[int]:
    return [at for at, text in row.items() if known.use_of(text) == "plate"]


def is_other_header(row: Row, known: Headings) -> bool:
    """Whether a row below the header starts another table."""
    return bool(plate_columns(row, known)) and _known_count(row, known) > 1


def _known_count(row: Row, known: Headings) -> int:
    return len({text for text in row.values() if known.meaning(text)})


def find_header(sheet: Sheet, known: Headings) -> Header:
    """Returns the header that has a plate column or, if there is none, the likeliest row for the user to map."""
    top = top_rows(sheet)
    candidates = [number for number, row in top.items() if plate_columns(row, known)]
    if not candidates:
        widths = {number: len({*row.values()}) for number, row in top.items()}
        number = next(number for number, width in widths.items() if 2 * width > max(widths.values()))
        return Header(top[number], [number])
    number = candidates[0]
    for later in candidates[1:]:  # A title such as "Registration" passes for a header.
        at = plate_columns(top[number], known)[0]
        between = [row for each, row in top.items() if number < each < later]
        is_better = len({*top[number].values()}) == 1 or _known_count(top[number], known) == 1 < _known_count(
            top[later], known
        )
        if is_better and not any(looks_like_plate(row.get(at, "")) for row in between):
            number = later
    row, above, below = top[number], top.get(number - 1, {}), top.get(number + 1, {})
    if _continues(row, below, known):
        return Header(_joined(_carried_right(row, below), below, known), [number, number + 1])
    if len({*above.values()}) > 1 and not any(map(str.isdigit, "".join(above.values()))):
        named = {at: text for at, text in above.items() if at in row or known.meaning(text)}
        joined = _joined(named, row, known)
        return Header(
            {at: text if known.meaning(text) else row[at] for at, text in joined.items()}, [number - 1, number]
        )
    return Header(row, [number])


def _continues(upper: Row, lower: Row, known: Headings) -> bool:
    """Whether the row below a header holds more of it, as "From" and "Until" do below "Valid"."""
    if any(lower.get(at, upper[at]) != upper[at] for at in plate_columns(upper, known)):
        return False
    parts = {at: text for at, text in lower.items() if text != upper.get(at)}
    groups = _carried_right(upper, lower)
    if any(map(str.isdigit, "".join(parts.values()))):
        return False
    shares_a_group = any(groups.get(left) == groups.get(right) for left, right in pairwise(sorted(parts)))
    return shares_a_group or any(known.meaning(f"{groups.get(at, '')} {text}") for at, text in parts.items())


def _carried_right(upper: Row, lower: Row) -> Row:
    """The upper row, with each heading also over the unheaded cells to its right, as it was before CSV lost a merge."""
    carried = dict(upper)
    for at in sorted(lower):
        if at not in carried and at - 1 in carried:
            carried[at] = carried[at - 1]
    return carried


def _joined(upper: Row, lower: Row, known: Headings) -> Row:
    """Each column's two headings as one, unless only the lower is known."""
    joined = {}
    for at in sorted({*upper, *lower}):
        both = " ".join(dict.fromkeys(row[at] for row in (upper, lower) if at in row))
        joined[at] = lower[at] if at in lower and known.meaning(lower[at]) and not known.meaning(both) else both
    return joined
