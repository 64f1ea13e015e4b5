"""Editions as the clock turns, and the list of who still shows the old one, on each database."""

from datetime import date
from uuid import UUID

import pytest
from support.analyses import BOX, analysis

from gatepost.application.editions import list_outdated, set_days
from gatepost.domain.analysis import Permit
from gatepost.domain.editions import Term
from gatepost.platform.errors import NotFound
from gatepost.storage.enrolment_tables import ExampleRow

DAY = 86_400


@pytest.fixture
def gate(any_gate):
    """It is noon on 10 March 2027, and the design has a new edition beside the one that a release stored."""
    any_gate.add(ExampleRow(network="sticker_verifier", digest="new", name=["staff", "2027"], png=b""))
    return any_gate


def comes(gate, plate, *editions, after=600):
    permits = [Permit(design="staff", edition=each, score=0.97, box=BOX) for each in editions]
    return gate.send(analysis(plate).model_copy(update={"permits": permits}), after)


def test_the_old_edition_ends_by_itself(gate):
    set_days(gate.site, "Staff", "-", Term(last_day=date(2027, 3, 11)), "a test")
    seen = [comes(gate, "AB0123", "", after=DAY).reasons, comes(gate, "AB0123", "", after=DAY).reasons]
    assert seen == [[], ["permit_edition_not_valid"]]
    assert comes(gate, "AB0123", "", "2027").outcome == "allow"


def test_a_manager_is_warned_of_days_without_an_edition(gate):
    set_days(gate.site, "staff", "-", Term(last_day=date(2027, 3, 31)), "a test")
    assert set_days(gate.site, "staff", "2027", Term(date(2027, 4, 1), date(2028, 3, 31)), "a test") == []
    assert "valid on 2027-04-01" in set_days(gate.site, "staff", "2027", Term(date(2027, 4, 2)), "a test")[0]
    with pytest.raises(NotFound):
        set_days(gate.site, "staff", "?", Term(), "a test")


def test_the_list_holds_who_last_showed_the_old_edition_and_who_showed_none(gate):
    for plate in ("SW1234", "BO2345", "NE3456", "BL4567"):
        gate.register(plate, permit="STAFF", holder=plate.lower())
    gate.register("PL5678")
    last = comes(gate, "AB0123", "")
    for plate, *editions in (["AB0123"], ["SW1234", ""], ["SW1234", "2027"], ["BO2345", "", "2027"], ["BL4567", ""]):
        comes(gate, plate, *editions)
    gate.register("BL4567", blocked=True)
    listed = [(each.plate, each.edition, each.decision) for each in list_outdated(gate.site, "staff")]
    assert listed == [("AB0123", "-", UUID(last.id)), ("NE3456", None, None)]
