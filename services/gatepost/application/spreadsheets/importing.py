"""Turns a manager's spreadsheet into registry entries, and registrations back into rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import time
from zoneinfo import ZoneInfo

from gatepost.application.spreadsheets.dates import DateOrder, order_shown, parse_moment
from gatepost.application.spreadsheets.sheet import Row, read_sheet
from gatepost.domain.names import name_key, plate_key
from gatepost.domain.registry import Entry
from gatepost.domain.rules.context import Registration
from gatepost.platform.errors import UserError

HEADINGS = {
    "plate": "licence plate, license plate, number plate, plate number, plate no, registration, registration number, "
    "reg, reg no, vehicle registration, vrm",
    "holder": "name, owner, driver, holder name",
    "make": "vehicle make, manufacturer, brand",
    "model": "vehicle model",
    "permit": "permit design, permit type",
    "group": "",
    "valid_from": "from, start, start date",
    "valid_until": "until, valid to, end, end date, expiry, expires, expiry date, expiration date",
    "status": "",
}
"""Each column of the registry, and the other headings that a file may give it."""
_FIELDS = {name_key(each): field for field, others in HEADINGS.items() for each in (field, *others.split(",")) if each}
DATES = ("valid_from", "valid_until")
MAX_TEXT_LENGTH = 200
"""The most characters in one cell. Chosen by judgement."""
PROBLEMS_SHOWN = 20
"""How many faulty rows an error message lists. Chosen by judgement."""


@dataclass(frozen=True)
class Import:
    """The entries that a file holds, and the headings of the columns that were not used."""

    entries: list[Entry]
    ignored_columns: list[str]


def _is_header(row: Row) -> bool:
    return any(_FIELDS.get(name_key(cell)) == "plate" for cell in row)


def read_import(data: bytes, zone: ZoneInfo, order: DateOrder | None = None) -> Import:
    """Reads all rows of a CSV or xlsx file, or raises an error that lists what is wrong with them."""
    sheet = read_sheet(data, _is_header)
    if not sheet:
        raise UserError(f"The file has no header row with a `plate` column. The columns are: {', '.join(HEADINGS)}.")
    # A title such as "Registration" passes for a header of one column.
    while len(sheet) > 1 and sum(map(bool, sheet[0][1])) == 1 and _is_header(sheet[1][1]):
        del sheet[0]
    header = sheet[0][1]
    columns = _columns(header)
    rows = [(number, row + [""] * (len(header) - len(row))) for number, row in sheet[1:] if row != header]
    order = order or order_shown(row[columns[field]] for _, row in rows for field in DATES if field in columns)
    entries: dict[str, tuple[int, Entry]] = {}
    problems = []
    for number, row in rows:
        try:
            if any(row[len(header) :]):
                raise ValueError("it has more cells than the header; put quotes around text with a separator in it")
            entry = parse_entry({field: row[at] for field, at in columns.items()}, order, zone)
            first_number, first = entries.setdefault(entry["plate"], (number, entry))
            if first != entry:
                raise ValueError(f"{entry['plate']} is also in row {first_number}, with other details")
        except ValueError as error:
            problems.append(f"Row {number}: {error}")
    if problems:
        more = [f"and {len(problems) - PROBLEMS_SHOWN} more"] * (len(problems) > PROBLEMS_SHOWN)
        raise UserError("\n".join(["Nothing was imported.", *problems[:PROBLEMS_SHOWN], *more]))
    if not entries:
        raise UserError("The file lists no registrations.")
    ignored = [heading for at, heading in enumerate(header) if heading and at not in columns.values()]
    return Import([entry for _, entry in entries.values()], ignored)


def exported_rows(registrations: Iterable[Registration]) -> Iterator[list[str | None]]:
    """Yields a header and then one row for each registration."""
    yield [*HEADINGS]
    for each in registrations:
        cells = as_cells(each)
        yield [cells[field] for field in HEADINGS]


def as_cells(registration: Registration) -> dict[str, str | None]:
    """Returns a registration as the cells that `parse_entry` would read back unchanged."""
    cells = registration.model_dump(include=set(HEADINGS)) | {"status": "blocked" if registration.blocked else "active"}
    for field, whole_day in zip(DATES, (time.min, time.max), strict=True):
        if moment := getattr(registration, field):
            cells[field] = str(moment.date() if moment.time() == whole_day else moment)
    return cells


def _columns(header: Row) -> dict[str, int]:
    """Returns the index of each field's column. A field's own name wins over its other headings."""
    columns = {}
    for field in HEADINGS:
        exact = [at for at, heading in enumerate(header) if name_key(heading) == name_key(field)]
        found = exact or [at for at, heading in enumerate(header) if _FIELDS.get(name_key(heading)) == field]
        if len(found) > 1:
            raise UserError(f"Both {header[found[0]]!r} and {header[found[1]]!r} could be the `{field}` column.")
        if found:
            columns[field] = found[0]
    return columns


def parse_entry(cells: dict[str, str], order: DateOrder | None, zone: ZoneInfo) -> Entry:
    """Turns one row's cells into an entry, or raises a ValueError that says what is wrong."""
    entry: Entry = {}
    for field, text in cells.items():
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(f"its {field} is over {MAX_TEXT_LENGTH} characters")
        if field == "plate":
            entry[field] = plate_key(text)
        elif field in DATES:
            entry[field] = parse_moment(text, order, zone, end=field == "valid_until") if text else None
        elif field != "status":
            entry[field] = " ".join(text.split()) or None
        elif text.casefold() in {"active", "blocked"}:
            entry["blocked"] = text.casefold() == "blocked"
        elif text:
            raise ValueError(f"its status is {text!r}, not active or blocked")
    if all(map(entry.get, DATES)) and entry["valid_from"] > entry["valid_until"]:
        raise ValueError("it ends before it begins")
    return entry
