"""Plates as people type them: their keys, their spellings, and what an import makes of them."""

import re
import string
import unicodedata
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatepost.application.spreadsheets.importing import read_import
from gatepost.domain.mentions import mentions
from gatepost.domain.plate_keys import match_key, plate_key, readable_part, typed_plate
from gatepost.domain.spellings import grouped_key, grouping, named_by
from gatepost.platform.errors import UserError

FORMS = {"A": "AaАаΑÄåＡ", "B": "BbВвΒ", "D": "DĐđ", "I": "IiİıІΙ", "L": "LŁł", "O": "OoØøÖОΟ", "U": "UüÜ", "1": "1１"}
keys = st.text(string.ascii_uppercase + string.digits, min_size=1, max_size=10)
plates = st.text("ABO01京沪가БÜ -·", min_size=1, max_size=12).filter(plate_key)


@st.composite
def spelled(draw):
    key = draw(st.text(list(FORMS), min_size=1, max_size=10))
    gaps = st.sampled_from(["", "", " ", "-", "·", "–", "\u00a0", "\u3000", "\u200b"])
    return key, "".join(draw(st.sampled_from(FORMS[each])) + draw(gaps) for each in key)


def read(*rows):
    return read_import(
        "\n".join(["plate,holder", *(row if "," in row else f"{row}," for row in rows)]).encode(), ZoneInfo("UTC")
    )


@pytest.mark.parametrize(
    ("typed", "key", "readable"),
    [
        ("А123ВС77", "A123BC77", "A123BC77"),
        ("ΙΚΑ-1234", "IKA1234", "IKA1234"),
        ("ØRN 1", "ORN1", "ORN1"),
        ("tü-đł 34 İ", "TUDL34I", "TUDL34I"),
        ("ＡＢ１２ー３", "AB123", "AB123"),
        ("京A·12345", "京A12345", "A12345"),
        ("12가 3456", "12가3456", "123456"),
        ("б 123 ав", "Б123AB", "123AB"),
        ("ЖД-Ы", "ЖДЫ", ""),
    ],
)
def test_a_plate_matches_as_the_reader_sees_it(typed, key, readable):
    assert (typed_plate(f" {typed}\t"), plate_key(typed), readable_part(typed)) == (typed, key, readable)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " - ",
        "AB*",
        "AB＊",
        "?A12345",
        "A1, B2",
        "A1、B2",
        "A1\nB2",
        "\x1b[32mA1",
        "1.2E+07",
        "\ufffdRN 1",
        "A" * 17,
    ],
)
def test_what_is_no_plate_is_refused(text):
    with pytest.raises(ValueError, match="is not a plate"):
        typed_plate(text)


@given(spelled(), st.sampled_from(["NFC", "NFD"]))
def test_script_accents_case_width_and_spacing_do_not_change_the_key(spelling, form):
    key, typed = spelling
    typed = typed_plate(unicodedata.normalize(form, typed))
    assert plate_key(typed) == key and named_by(typed, [key]) == [key]
    assert list(mentions(f"Late: {typed}, again", key))


@given(st.text(max_size=12))
def test_any_text_is_refused_or_has_stable_keys(text):
    try:
        typed = typed_plate(text)
    except ValueError as error:
        assert "is not a plate" in str(error)
    else:
        assert typed_plate(typed) == typed and typed.isprintable()
        assert plate_key(plate_key(typed)) == plate_key(typed)
        assert re.fullmatch("[A-HJ-NP-Z0-9]*", match_key(typed))


@given(keys)
def test_a_released_key_is_its_own_key(key):
    assert plate_key(key) == readable_part(key) == grouped_key(key) == key


@given(plates)
def test_a_grouped_key_keeps_the_key_and_the_grouping(plate):
    grouped = grouped_key(plate)
    assert (plate_key(grouped), grouping(grouped)) == (plate_key(plate), grouping(plate))


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        (["AB123", "AB 123", "ав-123"], ["AB123"]),
        (["MAB123", "M-AB 123", "M AB123"], ["M-AB 123"]),
        (["M-AB 123", "MA-B 123", "m ab 123"], ["M-AB 123", "MA-B 123"]),
        (["京A12345", "沪A12345"], ["京A12345", "沪A12345"]),
    ],
)
def test_only_another_grouping_in_one_file_is_another_vehicle(rows, kept):
    assert [entry["plate"] for entry in read(*rows).entries] == kept


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["AB123,Unit 1", "AB 123,Unit 2"], "Row 3: AB123 is also in row 2"),
        (["MAB123", "M-AB 123", "MA-B 123"], "Row 2: MAB123 could be M-AB 123 or MA-B 123"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(rows, message):
    with pytest.raises(UserError, match=message):
        read(*rows)


def test_a_plate_that_no_camera_can_match_is_named_and_does_not_refuse_the_file():
    found = read("AB123", "ЖД-Ы")
    assert len(found.entries) == 2
    assert found.warnings == ["No camera can match these plates, as they have no Latin-looking letter or digit: ЖД-Ы."]


@pytest.mark.parametrize(
    ("plate", "code_page"), [("\u0410123\u0412\u042177", "cp1251"), ("\u0399\u039a\u0391-1234", "cp1253")]
)
def test_a_plate_saved_in_another_code_page_is_refused_and_not_taken_for_a_latin_one(plate, code_page):
    with pytest.raises(ValueError, match="UTF-8"):
        typed_plate(plate.encode(code_page).decode("cp1252"))
    assert typed_plate("ÅÄÖ 123") == "ÅÄÖ 123"
