"""How an import reads holders, and the rows of issued permits."""

import pytest
from support.imports import end_of, entries, read, start_of

from gatepost.platform.errors import UserError

HEADER = "plate,holder,permit,Permit No,valid_from,valid_until,max_on_site\n"
THIS_YEAR, NEXT_YEAR = "2027-01-01,2027-12-31", "2028-01-01,2028-12-31"


def rows(*lines):
    return entries(HEADER + "\n".join([*lines, ""]))


def permit(design, serial, year, limit=None):
    dates = {"valid_from": start_of(f"{year}-01-01"), "valid_until": end_of(f"{year}-12-31")}
    return {"design": design, "serial": serial, "max_on_site": limit} | dates


def terms(entry):
    return entry["permit"], entry["valid_from"], entry["valid_until"]


def test_a_holders_details_are_read():
    (entry,) = entries("plate,Student ID,holder_kind,Email,Phone\nA1,4711.0,Company,a@example.org,'+44 7700 900000\n")
    assert entry == {
        **{"plate": "A1", "holder_reference": "4711", "holder_kind": "firm"},
        **{"email": "a@example.org", "phone": "+44 7700 900000"},
    }


def test_a_vehicle_has_a_row_for_each_permit_and_the_envelope_of_them():
    (entry,) = rows(f"A1,,staff,7,{THIS_YEAR},", f"a-1,Unit 1,Staff,8,{NEXT_YEAR},", f"A1,,staff,7,{THIS_YEAR},")
    assert entry["permits"] == [permit("staff", "7", 2027), permit("Staff", "8", 2028)]
    assert entry["holder"] == "Unit 1" and terms(entry) == ("staff", start_of("2027-01-01"), end_of("2028-12-31"))


def test_permits_of_two_designs_or_with_no_end_leave_the_vehicles_own_terms_open():
    (entry,) = rows(f"A1,,staff,7,{THIS_YEAR},", "A1,,resident,7,2028-01-01,,")
    assert terms(entry) == (None, start_of("2027-01-01"), None) and len(entry["permits"]) == 2


def test_a_row_without_a_serial_gives_the_vehicles_own_terms():
    (entry,) = rows(f"A1,,staff,7,{THIS_YEAR},", "A1,,,,,2027-06-30,")
    assert terms(entry) == (None, None, end_of("2027-06-30")) and entry["permits"] == [permit("staff", "7", 2027)]


@pytest.mark.parametrize("serial", ["", "TBC", "-", "N/A"])
def test_a_blank_serial_is_no_permit(serial):
    (entry,) = rows(f"A1,,staff,{serial},{THIS_YEAR},")
    assert entry["permits"] == [] and terms(entry) == ("staff", start_of("2027-01-01"), end_of("2027-12-31"))


def test_vehicles_that_share_a_permit_share_its_limit():
    found = rows(f"AB12CDE / CD34EFG,,staff,7,{THIS_YEAR},", f"C3,,staff,7,{THIS_YEAR},2")
    assert [entry["permits"] for entry in found] == [[permit("staff", "7", 2027, 2)]] * 3


def test_vehicles_with_one_row_each_keep_their_own_dates_under_a_shared_permit():
    early, late = rows("A1,,staff,7,2027-01-01,2027-03-31,", f"B2,,staff,7,{THIS_YEAR},")
    assert early["valid_until"] == end_of("2027-03-31")
    assert early["permits"] == late["permits"] == [permit("staff", "7", 2027)]


REFUSED = {
    "Row 3: permit 7 is also in row 2, with other dates": f"A1,Unit 1,staff,7,{NEXT_YEAR},1",
    "Row 3: permit 7 is also in row 2, with another limit": f"B2,Unit 1,staff,7,{THIS_YEAR},2",
    "Row 3: A1 is also in row 2, with other details": f"A1,Unit 2,staff,8,{NEXT_YEAR},",
    "Row 3: its max_on_site is '0'": f"B2,Unit 1,staff,8,{THIS_YEAR},0",
}


@pytest.mark.parametrize(("message", "row"), REFUSED.items(), ids=REFUSED)
def test_rows_that_contradict_each_other_are_named(message, row):
    with pytest.raises(UserError, match=message):
        rows(f"A1,Unit 1,staff,7,{THIS_YEAR},1", row)


def test_a_block_on_one_of_a_vehicles_rows_is_never_lost():
    assert entries("plate,serial,status\nA1,7,\nA1,8,blocked\n")[0]["blocked"]
    with pytest.raises(UserError, match="Row 3: A1 is also in row 2"):
        read("plate,serial,status\nA1,7,active\nA1,8,blocked\n")


def test_a_vehicle_listed_twice_may_differ_in_the_sites_own_columns():
    assert entries("plate,Unit,Phone\nA1,4,\nA1,5,123\n") == [
        {"plate": "A1", "extra": {"Unit": "4; 5"}, "phone": "123"}
    ]
