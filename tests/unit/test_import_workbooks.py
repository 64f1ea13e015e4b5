"""What an import makes of xlsx, xls and ods files."""

import io
import tracemalloc
import zipfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.utils.datetime import MAC_EPOCH
from support.imports import end_of, entries, plates, read, saved, start_of, xlsx

from gatepost.application.spreadsheets import grid
from gatepost.platform.errors import UserError

WORKBOOKS = Path(__file__).parents[1] / "workbooks"
KINDS = ["xlsx", "xls", "ods"]


def edited(workbook, part, old, new):
    source, buffer = zipfile.ZipFile(io.BytesIO(workbook)), io.BytesIO()
    assert old in source.read(part)
    with zipfile.ZipFile(buffer, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new) if name == part else source.read(name))
    return buffer.getvalue()


def ods(*rows, prolog=""):
    spaces = (f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("table", "text"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("content.xml", f"{prolog}<table:table {' '.join(spaces)}>{''.join(rows)}</table:table>")
    return buffer.getvalue()


def ods_row(*texts, more="", repeated=1):
    cells = "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
    return f'<table:table-row table:number-rows-repeated="{repeated}">{cells}{more}</table:table-row>'


@pytest.mark.parametrize("kind", KINDS)
def test_a_workbook_that_libreoffice_saved_is_read_as_it_shows(kind):
    found = read((WORKBOOKS / f"registry.{kind}").read_bytes())
    fields = ("plate", "holder", "valid_from", "valid_until", "blocked")
    assert [tuple(map(entry.get, fields)) for entry in found.entries] == [
        ("AB12 CDE", "Café 1", start_of("2026-09-01"), end_of("2027-03-04"), True),
        ("CD34 EFG", "Café 1", None, end_of("2027-03-04"), True),
        ("012345", "UNIT 2", None, end_of("2027-04-01"), True),
        ("EF56 GHJ", "Unit 3", None, None, False),
        ("GH78 JKL", "Unit 3", None, None, False),
        ("123456789012", "Unit 4", None, None, None),
    ]
    assert [(each.row, each.text[:11]) for each in found.skipped] == [
        (10, "TBC, Unit 5"),
        (11, "Total, 5"),
        (13, "Ask at the "),
    ]
    assert found.own_columns == ["Colour"]
    assert found.warnings == [
        "These rows are hidden in the sheet, and were read like the others: 9.",
        "These plates are unusually long, and may be two that have run together: 123456789012.",
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_failed_lookup_is_no_open_end(kind):
    with pytest.raises(UserError, match=r"Row 2: column B \(Expiry\) shows the error #N/A"):
        read((WORKBOOKS / f"failed_lookup.{kind}").read_bytes())


FORMULA = xlsx(["plate", "Banned"], ["AB12CDE", "=1=1"])
NEVER_CALCULATED = {
    "no result": FORMULA,
    "a stand-in result": edited(FORMULA, "xl/worksheets/sheet1.xml", b"<v />", b"<v>0</v>"),
    "ods": ods(ods_row("plate", "Banned"), ods_row("AB12CDE", more='<table:table-cell table:formula="of:=1=1"/>')),
}


@pytest.mark.parametrize("content", NEVER_CALCULATED.values(), ids=NEVER_CALCULATED)
def test_a_formula_with_no_value_is_refused_by_name_unless_its_column_is_set_aside(content):
    with pytest.raises(UserError, match=r"Row 2: column B \(Banned\) is a formula with no value"):
        read(content)
    assert entries(content, mapping={"Banned": "ignore"}) == [{"plate": "AB12CDE"}]


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (12345, "000000", "012345"),
        (1234567, "00000", "1234567"),
        (123456, r"00\-000\-00", "01-234-56"),
        (42, '"CD "0000', "CD 0042"),
        (123456, "0.00", "123456"),
        (123456, "#,##0", "123456"),
        (123456789012, "0.00E+00", "123456789012"),
        (123456, "@", "123456"),
        (5550100, r"[<=9999999]###\-####;\(###\)\ ###\-####", "555-0100"),
    ],
)
def test_a_number_keeps_the_zeros_and_letters_of_its_format(number, code, shown):
    assert plates(xlsx(["plate"], [number], formats={"A2": code})) == [shown]


def test_a_plate_that_the_spreadsheet_took_for_a_date_is_refused():
    with pytest.raises(UserError, match="Row 2: its plate is the date 2027-03-10"):
        read(xlsx(["plate"], [date(2027, 3, 10)]))


def test_dates_may_count_from_1904():
    book = Workbook()
    book.epoch = MAC_EPOCH
    for row in [["plate", "expiry"], ["A1", date(2027, 3, 4)]]:
        book.active.append(row)
    assert entries(saved(book)) == [{"plate": "A1", "valid_until": end_of("2027-03-04")}]


ROW = ["AB12CDE", "staff", "2027-01-01", "2027-12-31"]
LAYOUTS = {
    "a group over the header": xlsx(
        ["Vehicle", "Permit", None, None], ["Reg", "Type", "Start", "End"], ROW, merged=["B1:D1"]
    ),
    "a group within it": xlsx(
        ["Plate", "Permit", "Dates"], [None, None, "From", "To"], ROW, merged=["A1:A2", "B1:B2", "C1:D1"]
    ),
    "the same saved as CSV": "Plate,Permit,Valid,\n,,From,Until\n" + ",".join(ROW),
    "a wide title that is a heading too": xlsx(
        ["Car Registration"], ["Spring 2027"], ["Plate", "Permit", "From", "To"], ROW, merged=["A1:D1"]
    ),
    "a column two cells wide": xlsx(
        ["Plate", None, "Permit", "From", "To"], [ROW[0], None, *ROW[1:]], merged=["A1:B1", "A2:B2"]
    ),
    "a banner between the rows": xlsx(["Plate", "Permit", "From", "To"], ["Block A"], ROW, merged=["A2:D2"]),
    "a margin": xlsx([], [None, "Plate", "Permit", "From", "To"], [None, *ROW]),
    "a date in a footer": xlsx(["Permit", "Plate", "From", "To"], ["staff", ROW[0], *ROW[2:]], ["Printed", date.max]),
    "a total that was never calculated": xlsx(["Plate", "Permit", "From", "To"], ROW, ["Total", "=COUNTA(A2)"]),
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_made_for_the_eye_reads_like_a_plain_one(content):
    assert entries(content) == entries("plate,permit,valid_from,valid_until\n" + ",".join(ROW))


def test_cars_under_a_banner_that_bans_them_are_not_let_in():
    content = xlsx(["Plate", "Name"], ["A1"], ["Banned vehicles"], ["B2"], merged=["A3:B3"])
    with pytest.raises(UserError, match="Row 3: 'Banned vehicles' may head vehicles that must stay out"):
        read(content)


def test_two_lists_in_one_workbook_are_refused():
    book = Workbook()
    for sheet in (book.active, book.create_sheet("Left")):
        sheet.append(["plate"])
    with pytest.raises(UserError, match=r"Several sheets hold plates \(Sheet, Left\)"):
        read(saved(book))


BLANKS = '<table:table-cell table:number-columns-repeated="16000"/>'
SPARSE = {
    "formatted to the last cell": xlsx(["plate"], ["A1"], formats={"XFD1048576": "0.0"}),
    "merged to the last cell": edited(
        xlsx(["plate"], ["A1"], merged=["A2:B3"]), "xl/worksheets/sheet1.xml", b'"A2:B3"', b'"A2:XFD1048576"'
    ),
    "repeated to the last cell": ods(ods_row("plate"), ods_row("A1"), ods_row(more=BLANKS, repeated=10**6)),
    "a header of many blank cells": "plate" + "," * 20_000 + "\nA1" * 500,
}


@pytest.mark.parametrize("content", SPARSE.values(), ids=SPARSE)
def test_blank_cells_take_no_memory(content):
    assert plates(content) == ["A1"]
    tracemalloc.start()
    try:
        read(content)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


def test_a_small_file_cannot_grow_without_limit(monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 1000)
    wide = '<table:table-cell table:number-columns-repeated="999999999"><text:p>x</text:p></table:table-cell>'
    with pytest.raises(UserError, match="over the limit of 1,000 filled cells"):
        read(ods(ods_row("plate"), ods_row("A1", more=wide)))
    with pytest.raises(UserError, match="document type"):
        read(ods(ods_row("plate"), ods_row("&a;"), prolog='<!DOCTYPE t [<!ENTITY a "A1">]>'))


@given(st.sampled_from(KINDS), st.data())
def test_a_damaged_workbook_gives_entries_or_a_message(kind, data):
    content = (WORKBOOKS / f"registry.{kind}").read_bytes()
    try:
        assert len(entries(content[: data.draw(st.integers(8, len(content)))])) == 6
    except UserError as error:
        assert "cannot be read" in str(error)
