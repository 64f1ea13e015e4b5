"""Reads the rows of a CSV or xlsx file as text, and writes rows as CSV."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from bs4 import UnicodeDammit

from gatepost.platform.errors import UserError

Row = list[str]
MAX_BYTES = 50_000_000
"""The largest file that is read. Chosen by judgement, like the limits below."""
MAX_UNPACKED_BYTES = 300_000_000
"""The most that an xlsx file may unpack to."""
MAX_ROWS = 500_000
"""The most rows in a file."""
MAX_COLUMNS = 200
"""How many of a workbook's columns are read."""
HEADER_WITHIN = 50
"""How many rows from the top are searched for the header."""
_FORMULA = re.compile(r"^(?='*\s*[=+\-@])")
_ESCAPED = re.compile(r"^'(?='*\s*[=+\-@])")


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yields CSV for a spreadsheet. The BOM says UTF-8, and an apostrophe keeps text from being run as a formula."""
    yield "\ufeff"
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow("" if cell is None else _FORMULA.sub("'", str(cell)) for cell in row)
        yield line.getvalue()


def read_sheet(data: bytes, is_header: Callable[[Row], bool]) -> list[tuple[int, Row]]:
    """Returns the numbered rows from the header on, without the empty ones, or nothing if no row is a header."""
    if len(data) > MAX_BYTES:
        raise UserError(f"The file is over the limit of {MAX_BYTES // 10**6} MB.")
    rows = _workbook(data, is_header) if data.startswith(b"PK\x03\x04") else _delimited(data, is_header)
    if len(rows) > MAX_ROWS:
        raise UserError(f"The file is over the limit of {MAX_ROWS:,} rows.")
    numbered = [(number, [_ESCAPED.sub("", cell.strip()) for cell in row]) for number, row in enumerate(rows, 1)]
    start = next((at for at, row in enumerate(rows[:HEADER_WITHIN]) if is_header(row)), len(rows))
    return [(number, row) for number, row in numbered[start:] if any(row)]


def _delimited(data: bytes, is_header: Callable[[Row], bool]) -> list[Row]:
    """Reads delimited text, with whichever separator gives the widest header."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise UserError("The file is neither text nor xlsx. Save it as CSV (UTF-8) or xlsx.")

    def rows(separator: str, max_rows: int, strict: bool = False) -> list[Row]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            return list(islice(reader, max_rows))
        except csv.Error as error:
            raise UserError(f"Line {reader.line_num}: {error}. Look for a stray quote on or above it.") from error

    def header_width(separator: str) -> int:
        return max((len(row) for row in rows(separator, HEADER_WITHIN) if is_header(row)), default=0)

    return rows(max(",;\t|", key=header_width), MAX_ROWS + 1, strict=True)


def _workbook(data: bytes, is_header: Callable[[Row], bool]) -> list[Row]:
    """Reads the one sheet of an xlsx file that has a header."""
    from openpyxl import load_workbook

    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB")
        sheets = {}
        for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
            cells = islice(sheet.iter_rows(values_only=True), MAX_ROWS + 1)
            sheets[sheet.title] = [["" if cell is None else str(cell) for cell in row[:MAX_COLUMNS]] for row in cells]
    except Exception as error:  # A damaged workbook fails in the zip, XML or openpyxl layer.
        raise UserError(f"The file cannot be read as xlsx: {error}") from error
    lists = {title: rows for title, rows in sheets.items() if any(map(is_header, rows[:HEADER_WITHIN]))}
    if len(lists) > 1:
        raise UserError(f"Several sheets hold plates ({', '.join(lists)}). Keep one, or save each as CSV.")
    return next(iter(lists.values()), [])
