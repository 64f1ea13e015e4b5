"""Finding a plate in free text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatepost.domain.mentions import mentions, without


def erased(note, plate):
    return without(note, (each for each in mentions(note, plate) if not each.everyday)).replace("(erased)", "#")


@pytest.mark.parametrize(
    ("plate", "note", "left"),
    [
        ("AB12CDE", "Behind ab12 cde, then AB-12-CDE's driver", "Behind #, then #'s driver"),
        ("京A12345", "车辆京A·12345迟到", "车辆#迟到"),
        ("AB1234", "车辆AB1234迟到", "车辆#迟到"),
        ("A123BC77", "Пропустить а123вс 77.", "Пропустить #."),  # noqa: RUF001
        ("ORN1", "For 0rn-1", "For #"),
        ("MUE12", "Mu\u0308 e 12 and ＭＵＥ１２", "# and #"),  # noqa: RUF001
        ("SPEEDY", "Came with speedy", "Came with #"),
        ("120327", "With 12-03-27", "With #"),
        ("2027", "Tailgated 2027 on 2027-03-01 at 20:27", "Tailgated # on 2027-03-01 at 20:27"),
        ("2027", "Came with 20 27", "Came with #"),
        ("ADMIN", "Came with ADMIN, says admin", "Came with #, says admin"),
        ("ADMIN", "The car admin again", "The car # again"),
    ],
)
def test_a_mention_goes_and_the_rest_stays(plate, note, left):
    assert erased(note, plate) == left


@pytest.mark.parametrize(
    ("plate", "note"),
    [
        ("ORN1", "For XORN1 and ORN12"),
        ("京A12345", "沪A12345"),
        ("2027", "Open day 2027, until 1.3.2027"),
        ("ADMIN", "ASK ADMIN"),
        ("ADMIN", "Admin building"),
        ("N0", "No permit"),
    ],
)
def test_what_only_resembles_a_plate_stays(plate, note):
    assert erased(note, plate) == note


@given(st.text(), st.from_regex(r"[A-Z]{2}[0-9]{3}", fullmatch=True), st.sampled_from(["", " ", "-", "·"]), st.text())
def test_a_plate_is_taken_out_of_any_text(before, plate, gap, after):
    note = f"{before} {gap.join(plate).lower()} {after}"
    left = without(note, mentions(note, plate))
    assert "(erased)" in left and not list(mentions(left, plate))
