"""Turns a manager's spreadsheet into registry entries."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from gatepost.application.spreadsheets.columns import Column, UnclearColumns, settle_columns
from gatepost.application.spreadsheets.dates import DateOrder, order_shown
from gatepost.application.spreadsheets.entries import MAX_TEXT_LENGTH
from gatepost.application.spreadsheets.fields import DATES, IGNORE, KEEP, STATUSES, Headings
from gatepost.application.spreadsheets.grid import MAX_ROWS, NO_VALUE, Row, Sheet, too_many_rows
from gatepost.application.spreadsheets.header import Header, find_header, is_other_header, plate_columns
from gatepost.application.spreadsheets.plate_cells import LONGEST_PLATE
from gatepost.application.spreadsheets.remarks import (
    NOTE,
    TOTAL,
    Skipped,
    announces_blocks,
    footer_kind,
    why_no_vehicle,
)
from gatepost.application.spreadsheets.rows import RowReader
from gatepost.application.spreadsheets.sheet import read_sheet
from gatepost.application.spreadsheets.truncation import may_be_cut
from gatepost.application.spreadsheets.vehicles import Listing, combine
from gatepost.application.spreadsheets.words import is_nothing
from gatepost.domain.plate_keys import is_wholly_readable, match_key, readable_part
from gatepost.domain.registry import Entry
from gatepost.platform.errors import UserError

PROBLEMS_SHOWN = 20
"""How many faulty rows an error message lists, and how many plates a warning does. Chosen by judgement."""


@dataclass(frozen=True)
class Import:
    """The entries that a file holds, how its columns were used, the rows that were left out, and what else to know."""

    entries: list[Entry]
    columns: list[Column]
    skipped: list[Skipped]
    warnings: list[str]

    @property
    def own_columns(self) -> list[str]:
        """The headings of the site's own columns. An entry's `extra` holds those of their cells that are not blank."""
        return [column.heading for column in self.columns if column.use == KEEP]

    @property
    def ignored_columns(self) -> list[str]:
        """The headings of the columns that fill no field, whether they are kept or set aside."""
        return [column.heading for column in self.columns if column.use in (KEEP, IGNORE)]


def read_import(
    data: bytes, zone: ZoneInfo, order: DateOrder | None = None, mapping: Mapping[str, str] | None = None
) -> Import:
    """Reads all rows of a file, or raises an error that lists what is wrong with them.

    `mapping` gives headings their use, and overrides the usual ones. UnclearColumns asks for more of it.
    """
    known = Headings(mapping or {})
    sheet, header = _with_header(data, known)
    body = _body(sheet, header)
    problems = _ragged_rows(sheet, header, body)
    whole = {number: row for number, row in body.items() if number not in problems}
    columns, warnings = settle_columns(header.headings, whole, known)
    dated = [at for at, column in columns.items() if column.use in DATES]
    reader = RowReader(columns, order or order_shown(row.get(at, "") for row in whole.values() for at in dated), zone)
    listings, skipped = _read_rows(sheet, body, reader, known, problems)
    _check_last_cell(sheet, whole, columns, {number for number, _ in listings}, problems)
    vehicles = combine(listings, problems)
    if problems:
        lines = _first_of([f"Row {number}: {problem}" for number, problem in sorted(problems.items())])
        raise UserError("\n".join(["Nothing was imported.", *lines]))
    if not vehicles:
        raise UserError("The file lists no registrations.")
    warnings += _warnings(_about_rows(sheet, listings, reader) | _about_plates(vehicles))
    return Import([entry for alike in vehicles for entry in alike], list(columns.values()), skipped, warnings)


def read_columns(data: bytes, mapping: Mapping[str, str]) -> list[Column]:
    """Returns a file's columns for someone to map, even if some are unclear or its rows are wrong."""
    known = Headings(mapping)
    sheet, header = _with_header(data, known)
    try:
        return list(settle_columns(header.headings, _body(sheet, header), known)[0].values())
    except UnclearColumns as error:
        return error.columns


def _with_header(data: bytes, known: Headings) -> tuple[Sheet, Header]:
    sheet = read_sheet(data, lambda row: bool(plate_columns(row, known)))
    if not sheet.rows:
        raise UserError("The file is empty, so it has no header row with a `plate` column.")
    header = find_header(sheet, known)
    if NO_VALUE in header.headings.values():
        raise UserError("A heading is a formula with no value. Open the file in a spreadsheet and save it.")
    return sheet, header


def _body(sheet: Sheet, header: Header) -> dict[int, Row]:
    """The rows below the header, less its repeats."""
    heads = [sheet.rows[number] for number in header.numbers]
    body = {number: row for number, row in sheet.rows.items() if number > header.numbers[-1] and row not in heads}
    if len(body) > MAX_ROWS:
        raise too_many_rows()
    return body


def _ragged_rows(sheet: Sheet, header: Header, body: dict[int, Row]) -> dict[int, str]:
    """Finds the rows of delimited text that end before the last heading, or have a value beyond the header."""
    if not sheet.widths:
        return {}
    least, most = max(header.headings) + 1, max(sheet.widths[number] for number in header.numbers)
    problems = {}
    for number, row in body.items():
        if (width := sheet.widths[number]) < least:
            problems[number] = f"it is short, with {width} of {least} cells; the file may have been cut off"
        elif width > most and max(row) >= most:
            problems[number] = "it has more cells than the header; put quotes around text with a separator in it"
    return problems


def _read_rows(
    sheet: Sheet, body: dict[int, Row], reader: RowReader, known: Headings, problems: dict[int, str]
) -> tuple[list[Listing], list[Skipped]]:
    """Reads each row or skips it, and adds to the rows' problems."""
    limits = {at for at, column in reader.columns.items() if column.use in (*DATES, *STATUSES, "permit")}
    listings, skipped = list[Listing](), list[Skipped]()
    max_number = max(body, default=0)
    for number, row in body.items():
        plate = reader.plate_cell(row)
        if not any(map(str.isdigit, plate)) and is_other_header(row, known):
            problems[number] = "it is a second header, with other columns; give each table a file of its own"
            continue
        why = why_no_vehicle(number, row, plate, limits, number in sheet.spanned)
        if not why and number == max_number and [*row.values()] == [str(len(listings))]:
            why = TOTAL  # A count of the rows, without a label.
        # A footer need not be as wide as the header, but only its words tell it from a row that was cut off.
        if why and (number not in problems or footer_kind(row[min(row)])):
            problems.pop(number, None)
            text = ", ".join(dict.fromkeys(row[at] for at in sorted(row)))
            skipped.append(Skipped(number, " ".join(text.split())[:MAX_TEXT_LENGTH], why))
        elif number not in problems:
            try:
                listings += ((number, entry) for entry in reader.entries(row))
            except ValueError as error:
                problems[number] = str(error)
    last_admitted = max((number for number, entry in listings if not entry.get("blocked")), default=0)
    for number, text, why in skipped:
        if why == NOTE and number < last_admitted and announces_blocks(text):
            problems[number] = f"{text[:40]!r} may head vehicles that must stay out; give them a status and delete it"
    return listings, skipped


def _check_last_cell(
    sheet: Sheet, rows: dict[int, Row], columns: dict[int, Column], listed: set[int], problems: dict[int, str]
) -> None:
    number = sheet.open_row
    if number is None or number not in rows or (at := sheet.widths[number] - 1) not in columns:
        return
    if number not in listed and columns[at].use != "plate":  # What is left of a plate may pass for a placeholder.
        return
    above = [rows[each].get(at, "") for each in listed - {number}]
    if may_be_cut(columns[at].use, rows[number].get(at, ""), above):
        problems[number] = (
            f"the file may have been cut off in its last cell ({columns[at].heading}); "
            "if the row is whole, end the file with a line break"
        )


def _about_rows(sheet: Sheet, listings: list[Listing], reader: RowReader) -> dict[str, Iterable[object]]:
    numbers, ticked = dict.fromkeys(number for number, _ in listings), reader.places.get("active", [])
    return {
        "These rows are hidden in the sheet, and were read like the others": filter(sheet.hidden.__contains__, numbers),
        "These rows do not say that they are active, so they count as blocked": [
            number for number in numbers for at in ticked if is_nothing(sheet.rows[number].get(at, ""))
        ],
        f"Text in these columns was cut to {MAX_TEXT_LENGTH} characters": reader.shortened,
    }


def _about_plates(vehicles: list[list[Entry]]) -> dict[str, Iterable[object]]:
    """Says which plates a camera cannot admit on their own. Each inner list holds the entries of one key."""
    entries = [entry for alike in vehicles for entry in alike]
    foreign = [entry for entry in entries if not is_wholly_readable(entry["plate"])]
    return {
        "These plates are unusually long, and may be two that have run together": [
            entry["plate"] for entry in entries if len(readable_part(entry["plate"])) > LONGEST_PLATE
        ],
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


def _warnings(found: dict[str, Iterable[object]]) -> list[str]:
    lists = {warning: [*map(str, items)] for warning, items in found.items()}
    return [f"{warning}: {', '.join(_first_of(items))}." for warning, items in lists.items() if items]


def _first_of(items: list[str]) -> list[str]:
    return items[:PROBLEMS_SHOWN] + [f"and {len(items) - PROBLEMS_SHOWN} more"] * (len(items) > PROBLEMS_SHOWN)
