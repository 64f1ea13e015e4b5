"""Turns a manager's spreadsheet into registry entries, and registrations back into rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import time
from zoneinfo import ZoneInfo

from gatepost.application.spreadsheets.dates import DateOrder, order_shown, parse_moment
from gatepost.application.spreadsheets.sheet import Row, read_sheet
from gatepost.domain.names import name_key
from gatepost.domain.plate_keys import is_wholly_readable, match_key, plate_key, typed_plate
from gatepost.domain.registry import Entry
from gatepost.domain.rules.context import Registration
from gatepost.domain.spellings import ambiguity, grouping, named_by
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
    "vehicle_type": "type",
}
"""Each column of the registry, and the other headings that a file may give it."""
_FIELDS = {name_key(each): field for field, others in HEADINGS.items() for each in (field, *others.split(",")) if each}
DATES = ("valid_from", "valid_until")
MAX_TEXT_LENGTH = 200
"""The most characters in one cell. Chosen by judgement."""
PROBLEMS_SHOWN = 20
"""How many faulty rows an error message lists, and how many plates a warning does. Chosen by judgement."""


@dataclass(frozen=True)
class Import:
    """The entries that a file holds, the headings of the columns that were not used, and what to know of its plates."""

    entries: list[Entry]
    ignored_columns: list[str]
    warnings: list[str]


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
    by_key, problems = defaultdict[str, dict[int, Entry]](dict), dict[int, str]()
    for number, row in rows:
        try:
            if any(row[len(header) :]):
                raise ValueError("it has more cells than the header; put quotes around text with a separator in it")
            entry = parse_entry({field: row[at] for field, at in columns.items()}, order, zone)
            by_key[plate_key(entry["plate"])][number] = entry
        except ValueError as error:
            problems[number] = str(error)
    vehicles = [_distinct(alike, problems) for alike in by_key.values()]
    if problems:
        lines = _first_of([f"Row {number}: {problem}" for number, problem in sorted(problems.items())])
        raise UserError("\n".join(["Nothing was imported.", *lines]))
    if not vehicles:
        raise UserError("The file lists no registrations.")
    ignored = [heading for at, heading in enumerate(header) if heading and at not in columns.values()]
    return Import([entry for alike in vehicles for entry in alike], ignored, _warnings(vehicles))


def _first_of(items: list[str]) -> list[str]:
    return items[:PROBLEMS_SHOWN] + [f"and {len(items) - PROBLEMS_SHOWN} more"] * (len(items) > PROBLEMS_SHOWN)


def _distinct(rows: dict[int, Entry], problems: dict[int, str]) -> list[Entry]:
    """Returns one entry for each vehicle among numbered rows that share a key, and adds to the rows' problems.

    A spelling that only leaves out some of another's gaps is the same vehicle, listed twice.
    """
    if len(rows) == 1:
        return list(rows.values())
    kept: dict[str, int] = {}
    for number, entry in sorted(rows.items(), key=lambda row: -len(grouping(row[1]["plate"]))):
        plate = entry["plate"]
        match named_by(plate, kept):
            case []:
                kept[plate] = number
            case [same]:
                if rows[kept[same]] != entry | {"plate": same}:
                    problems[number] = f"{plate_key(plate)} is also in row {kept[same]}, with other details"
            case several:
                problems[number] = ambiguity(plate, several)
    return [rows[number] for number in kept.values()]


def _warnings(vehicles: list[list[Entry]]) -> list[str]:
    """Says which plates a camera cannot admit on their own. Each inner list holds the entries of one key."""
    foreign = [entry for alike in vehicles for entry in alike if not is_wholly_readable(entry["plate"])]
    found = {
        "No camera can match these plates, as they have no Latin-looking letter or digit": [
            entry["plate"] for entry in foreign if not match_key(entry["plate"])
        ],
        "Only a part of these plates can be read, so each needs a permit, a make and model, or a guard": [
            entry["plate"]
            for entry in foreign
            if match_key(entry["plate"]) and not any(map(entry.get, ("permit", "make", "model")))
        ],
        "These plates read the same, so a permit, a make and model, or a guard must tell them apart": [
            " and ".join(entry["plate"] for entry in alike) for alike in vehicles if len(alike) > 1
        ],
    }
    return [f"{warning}: {', '.join(_first_of(plates))}." for warning, plates in found.items() if plates]


def exported_rows(registrations: Iterable[Registration]) -> Iterator[list[str | None]]:
    """Yields a header and then one row for each registration."""
    yield [*HEADINGS]
    for each in registrations:
        cells = as_cells(each)
        yield [cells[field] for field in HEADINGS]


def as_cells(registration: Registration) -> dict[str, str | None]:
    """Returns a registration as the cells that `parse_entry` would read back unchanged."""
    cells = registration.model_dump(include=set(HEADINGS)) | {
        "plate": registration.typed_plate,
        "status": "blocked" if registration.blocked else "active",
    }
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
            entry[field] = typed_plate(text)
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
