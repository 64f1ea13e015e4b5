"""Which use an import gives to each column."""

import pytest
from support.imports import end_of, entries, read, xlsx

from gatepost.application.spreadsheets.columns import MAX_OWN_COLUMNS, UnclearColumns
from gatepost.platform.errors import UserError


def uses(content, mapping=None):
    return {column.heading: column.use for column in read(content, mapping=mapping).columns}


def unclear(content, mapping=None):
    with pytest.raises(UnclearColumns) as caught:
        read(content, mapping=mapping)
    return caught.value


def test_usual_headings_are_understood():
    content = (
        "Car Reg,Full name,Permit Expires,Banned,Staff No,E-mail,Mobile,Permit #,Permit\nA1,B,2020-01-01,yes,,,,,\n"
    )
    assert [*uses(content).values()] == [
        *("plate", "holder", "valid_until", "blocked", "holder_reference", "email", "phone", "permit_serial", "permit")
    ]


def test_a_plain_heading_wins_over_a_rarer_one():
    assert uses("Car Reg,Reg No,Full name,Name,Phone,Mobile\nA1,B2,C,D,1,2\n") == {
        **dict.fromkeys(["Car Reg", "Full name", "Mobile"], "keep"),
        **{"Reg No": "plate", "Name": "holder", "Phone": "phone"},
    }


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        *((each, "") for each in ["Lease End", "contractEndDate", "MOT expiry", "Access revoked?", "HR_STATUS"]),
        *((each, "1") for each in ["Locked", "Gate access"]),
        *((each, "2020-01-01") for each in ["Badge good for", "Hire return"]),
        ("Flag", "0"),
        *(
            ("Good for", each)
            for each in ["2020-01-01", "31/12/20", "3 Dec 2020", "Dec 3, 2020", "20201231", "12/2020"]
        ),
        *(("State", each) for each in ["Terminated", "no", "TRUE", "Y"]),
        ("Срок", "01.02.2020"),
        ("Expiry", "2020-01-01"),
    ],
)
def test_an_unknown_column_that_may_limit_access_stops_the_import_until_it_is_mapped(heading, text):
    content = f'plate,valid_until,{heading}\nA1,,"{text}"\n'
    error = unclear(content)
    assert error.doubtful == [heading] and repr(heading) in str(error)
    assert [(each.use, each.samples) for each in error.columns] == [
        *(("plate", ["A1"]), ("valid_until", []), (None, [text] * bool(text)))
    ]
    assert uses(content, {heading: "keep"})[heading] == "keep"
    assert entries(content, mapping={heading.upper(): "ignore"}) == [{"plate": "A1", "valid_until": None}]


def test_a_column_with_no_heading_is_judged_by_its_values():
    content = xlsx(["plate", "holder"], ["A1", "Unit 1", "banned", "call first"])
    assert unclear(content).doubtful == ["Column C"]
    assert entries(content, mapping={"Column C": "status"}) == [{"plate": "A1", "holder": "Unit 1", "blocked": True}]


def test_columns_that_say_nothing_of_access_are_kept():
    own = {"Unit": "12", "Block": "B", "Floor": "1", "State": "CA", "Notes": "paid", "Bay": "46471", "Colour": "Red"}
    own |= {"Date of birth": "1990-01-01", "Last updated": "2026-12-03", "Electric": "yes", "Department": "Ops"}
    own |= {"Fee": "0", "Remark": "paid 2026-10-01"}
    found = read(f"plate,{','.join(own)}\nA1,{','.join(own.values())}\nB2{',' * len(own)}\n")
    assert found.own_columns == [*own] == found.ignored_columns
    assert found.entries == [{"plate": "A1", "extra": own}, {"plate": "B2", "extra": {}}]


def test_too_many_and_too_long_own_cells_are_left_out_with_a_warning():
    headings = [f"Q{number}" for number in range(MAX_OWN_COLUMNS + 2)]
    found = read(f"plate,{','.join(headings)}\nA1,{'a' * 300}{',b' * (len(headings) - 1)}\n")
    assert found.own_columns == headings[:-2] and found.entries[0]["extra"]["Q0"] == "a" * 200
    assert "2 were left out, from 'Q50' on" in found.warnings[0] and found.warnings[1].endswith("characters: Q0.")


def test_a_header_of_thousands_of_columns_is_read():
    headings = ",".join(f"Question {number}" for number in range(12_000))
    assert entries(f"plate,{headings}\nA1{',' * 12_000}\n") == [{"plate": "A1", "extra": {}}]


def test_two_own_columns_of_one_name_are_both_kept():
    assert entries("plate,Note,Note\nA1,a,b\n")[0]["extra"] == {"Note": "a", "Note (C)": "b"}


def test_a_mapping_finds_the_header_in_any_script():
    content = "Список\n車番;期限;Допуск\nA1;2020-01-01;no\n"
    error = unclear(content)
    assert "no header row with a `plate` column" in str(error)
    assert [each.heading for each in error.columns] == ["車番", "期限", "Допуск"]
    found = entries(content, mapping={"車番": "plate", "期限": "valid_until", "допуск": "active"})
    assert found == [{"plate": "A1", "valid_until": end_of("2020-01-01"), "blocked": True}]


def test_a_mapping_overrides_the_usual_headings():
    mapping = {"Type": "permit", "Surname": "holder", "First": "holder", "Name": "ignore"}
    found = entries("plate,Type,First,Surname,Name\nA1,staff,Unit,One,x\n", mapping=mapping)
    assert found == [{"plate": "A1", "permit": "staff", "holder": "Unit One"}]


def test_two_plate_columns_need_a_choice_which_may_be_both():
    content = "Reg No,Number plate\nAB12CDE,CD34EFG\nEF56GHJ,N/A\n"
    assert unclear(content).doubtful == ["Reg No", "Number plate"]
    assert len(entries(content, mapping={"Reg No": "plate"})) == 2
    assert len(entries(content, mapping={"Reg No": "plate", "Number plate": "plate"})) == 3


def test_a_mapped_column_may_be_missing_unless_a_limit_goes_with_it():
    mapping = {"Who": "holder", "Good for": "valid_until"}
    assert unclear("plate\nA1\n", mapping).doubtful == ["Good for"]
    assert entries("plate,Expiry\nA1,\n", mapping=mapping) == [{"plate": "A1", "valid_until": None}]
    assert entries("plate\nA1\n", mapping=mapping | {"Good for": "ignore"}) == [{"plate": "A1"}]


def test_a_mapping_to_no_field_is_refused():
    with pytest.raises(UserError, match="cannot be mapped to 'colour'"):
        read("plate\nA1\n", mapping={"Paint": "colour"})
