"""What an import makes of the things that people write in a row."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.imports import end_of, entries, plates, read, xlsx

from gatepost.platform.errors import UserError


def cell(heading, text):
    (entry,) = entries(f'plate,{heading}\nA1,"{text}"\n')
    return entry


@pytest.mark.parametrize(
    "gap", [" / ", "/", "\n", "\r\n", ", ", ";", " & ", " and ", " or ", " + ", " | ", " ", " - ", "-"]
)
def test_two_plates_in_a_cell_are_two_vehicles_with_the_rows_limits(gap):
    found = entries(f'plate,status,make\n"AB12 CDE{gap}XY34 ZZZ",blocked,Audi / Ford\n')
    assert found == [
        {"plate": "AB12 CDE", "blocked": True, "make": "Audi"},
        {"plate": "XY34 ZZZ", "blocked": True, "make": "Ford"},
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AB1 & AB2", ["AB1", "AB2"]),
        ("123456, 654321,", ["123456", "654321"]),
        ("AB12CDE / TBC", ["AB12CDE"]),
        ("AB12CDE, N/A", ["AB12CDE"]),
        ("123456 654321", ["123456", "654321"]),
        ("123456.000", ["123456"]),
        ("123456.0", ["123456"]),
        ('=""012345""', ["012345"]),
        *((each, [each]) for each in ["KA/01/AB/1234", "12/34567", "B&B 1", "AN/A 12", "51A-123.00", "123.000"]),
        *((each, [each]) for each in ["TBC 123", "NA 12", "TOTAL 1", "PAGE 1", "K OR 123", "ABU DHABI 12 34567"]),
    ],
)
def test_a_plate_cell_is_read_as_its_writer_meant_it(text, expected):
    assert plates(f'plate,holder\n"{text}",Unit 1\n') == expected


@pytest.mark.parametrize(
    "text", ["AB12CDE, blue", "AB12CDE / Audi A4", "AB12\nCDE", "KA01/AB1234", "123,456", "#REF!", "4/1/2027"]
)
def test_a_cell_that_may_be_one_plate_or_two_is_refused(text):
    with pytest.raises(UserError, match="Row 2: "):
        read(f'plate,holder\n"{text}",Unit 1\n')


@pytest.mark.parametrize(
    "row",
    [
        *(f"Unit 2,{each},active" for each in ["N/A", "n.a.", "TBC", "none", "No car", "-", "???", "0", "XXXX"]),
        *["Total,3,", "TOTAL:,3,3", ",Total,", ",Total: 3,", "Grand total,,12", "3 vehicles,,", "Total vehicles: 3"],
        *["Page 1 of 1", ",Printed 04/01/2027,", "Last updated 3 Dec,,", "*** End of report ***", "Block B,,"],
        *(f"Unit 2,{each},active" for each in ["Awaiting reg", "TBC - new car", "N/A (no car)", "Not yet known"]),
        *[",Ask the office about changes,", "Total permits issued,,3", "Key:,,blocked = unpaid", ",1,"],
        *(f",{each}," for each in ["TOTAL 25", "Rows: 1", "(1 rows)", "*** END ***", "4 January 2027"]),
        *(f"Unit 2,{each},active" for each in ["N/K", "NO CAR YET", "Unassigned", "to be determined"]),
    ],
)
def test_a_row_that_lists_no_vehicle_is_skipped_and_named(row):
    found = read(f"holder,plate,status\nUnit 1,AB12CDE,active\n{row}")
    assert [entry["plate"] for entry in found.entries] == ["AB12CDE"]
    assert [each.row for each in found.skipped] == [3]


def test_a_holder_whose_name_sounds_like_a_footer_is_kept():
    assert plates("holder,plate\nTotal Plumbing,123456\nPrinted Matter,ab12 cde\n") == ["123456", "ab12 cde"]
    assert plates("holder,plate\nTotal,123456\nTotal,1\n") == ["123456"]


@pytest.mark.parametrize(
    ("heading", "text", "blocked"),
    [
        *(("Status", each, True) for each in ["Inactive", "SUSPENDED", "Terminated", "expired", "Not active"]),
        *(("Status", each, False) for each in ["Active", "valid"]),
        *(("Banned", each, True) for each in ["yes", "Y", "TRUE", "1", "1.0", "x", "✓", "Banned"]),
        *(("Blocked?", each, False) for each in ["no", "FALSE", "0"]),
        *(("Active", each, True) for each in ["No", "0", "inactive", "", "-"]),
        *(("is_active", each, False) for each in ["Yes", "true", "1"]),
        ("Status", "", None),
        ("Banned", "", None),
    ],
)
def test_a_status_is_understood_in_words_and_by_either_polarity(heading, text, blocked):
    assert cell(heading, text).get("blocked") is blocked


@pytest.mark.parametrize("cells", ["blocked,no,no,yes", "active,yes,no,yes", "active,no,yes,yes", "active,no,no,no"])
def test_the_column_that_blocks_wins(cells):
    assert entries(f"plate,Status,Banned,Suspended,Active\nA1,{cells}\n") == [{"plate": "A1", "blocked": True}]


@pytest.mark.parametrize("text", ["N/A", "n/a", "-", "None", "never", "No expiry", "Permanent", "NULL"])
def test_an_expiry_may_say_that_there_is_none(text):
    assert cell("Expiry", text)["valid_until"] is None


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        *(("Expiry", each) for each in ["#N/A", "TBC", "?", "unknown", "expired", "0", "########"]),
        *(("Status", each) for each in ["yes", "N/A", "see note"]),
        *(("Banned", each) for each in ["maybe", "#N/A", "2027-01-01"]),
        ("Permit", "#REF!"),
        ("Group", "Err:502"),
    ],
)
def test_a_doubtful_cell_never_widens_access(heading, text):
    with pytest.raises(UserError, match="Row 2: "):
        cell(heading, text)


WHOLE = {
    "plate,holder,permit,valid_until": "A{},Unit 1,staff,2027-12-31",
    "plate,valid_from": "A{},25/09/2027",
    "holder,plate,valid_until,permit": "Unit 1,A{},2027-12-31,staff",
    "plate,permit,status": "A{},staff,inactive",
    "holder,plate": "Unit 1,NO1{}CDE",
}


@pytest.mark.parametrize(("header", "row"), WHOLE.items(), ids=list(WHOLE))
def test_a_file_cut_anywhere_in_its_last_row_is_refused(header, row):
    above, last = "\n".join([header, *map(row.format, range(6)), ""]), row.format(7)
    assert len(entries(above + last)) == 7
    for length in range(1, len(last)):
        with pytest.raises(UserError, match="Row 8: "):
            read(above + last[:length])


def test_a_whole_last_row_needs_a_line_break_only_if_it_looks_cut():
    above = "plate,valid_until\n" + "".join(f"A{number},2027-12-31\n" for number in range(5))
    assert entries(above + "B2,\n")[-1]["valid_until"] is None
    assert entries(above + "C3,\nB2,")[-1]["valid_until"] is None
    assert entries(above + "B2,1 May 2027")[-1]["valid_until"] == end_of("2027-05-01")
    assert plates("plate,make\nA1,Ford\nB2,") == ["A1", "B2"]


def test_characters_that_no_database_holds_are_left_out():
    assert entries(xlsx(["plate", "holder"], ["A1", "Unit_x0000_ 1_xD800_"]))[0]["holder"] == "Unit 1"


def test_a_heading_may_say_how_its_cells_are_written():
    assert cell("Banned (Y/N)", "Y")["blocked"]
    assert cell("Expiry (dd/mm/yyyy)", "25/03/2027")["valid_until"] == end_of("2027-03-25")


def test_letters_are_a_status_only_if_all_of_them_could_be():
    assert read("plate,Zone\nA1,N\nB2,S\n").own_columns == ["Zone"]
    with pytest.raises(UserError, match="looks like a status"):
        read("plate,Paid\nA1,N\nB2,Y\n")


def test_a_short_row_is_refused_wherever_it_stands():
    with pytest.raises(UserError, match="Row 2: it is short, with 2 of 3 cells"):
        read("plate,holder,status\nA1,Unit 1\nB2,Unit 2,active\n")


letters = st.text("ANORDX", min_size=2, max_size=3)
usual_plates = st.builds("{}{}{}{}".format, letters, st.integers(10, 99), st.sampled_from(["", " "]), letters)


@given(st.lists(usual_plates, min_size=1, max_size=4), st.data())
def test_any_list_of_usual_plates_gives_each_of_them(listed, data):
    text = "".join(plate + data.draw(st.sampled_from(["/", " / ", ", ", "\n", " & ", ";"])) for plate in listed)
    found = plates(f'plate\n"{text}"\n')
    assert {each.replace(" ", "") for each in found} == {each.replace(" ", "") for each in listed}
