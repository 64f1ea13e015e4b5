"""The rules for a design's editions."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.analyses import BOX, analysis

from gatepost.domain.analysis import Permit
from gatepost.domain.cut_outs import points_in
from gatepost.domain.editions import Term, first_uncovered_day
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.policy import judge
from gatepost.domain.rules.site import Gate
from gatepost.platform.errors import UserError

TERMS = {"": Term(last_day=date(2027, 1, 31)), "2027": Term(date(2027, 1, 1), date(2028, 1, 31))}
ENROLLED = EnrolledClasses(frozenset({"staff"}), editions={"staff": TERMS})
CASES = {
    "the old one before the change": ("2026-12-31T23:59:59", [""], True),
    "the new one too early": ("2026-12-31T23:59:59", ["2027"], False),
    "the new one on its first day": ("2027-01-01T00:00", ["2027"], True),
    "the old one all through its last day": ("2027-01-31T23:59:59", [""], True),
    "the old one after its last day": ("2027-02-01T00:00", [""], False),
    "the new one beside the old": ("2027-02-01T00:00", ["", "2027"], True),
    "an edition that has been removed": ("2027-01-15T12:00", ["2026"], False),
}


@pytest.mark.parametrize("evidence", ["all", "permit"])
@pytest.mark.parametrize(("time", "shown", "admitted"), CASES.values(), ids=CASES)
def test_an_edition_admits_from_its_first_day_to_its_last(time, shown, admitted, evidence):
    permits = [Permit(design="Staff", edition=edition, score=0.97, box=BOX) for edition in shown]
    registry = {"AB0123": Registration(plate="AB0123", permit="staff")}
    context = PolicyContext(datetime.fromisoformat(time), registry, ENROLLED, Gate(evidence=evidence))
    verdict = judge(analysis().model_copy(update={"permits": permits}), context)
    assert (verdict.outcome, verdict.reasons) == (
        ("allow", []) if admitted else ("review", ["permit_edition_not_valid"])
    )


@pytest.mark.parametrize(("day", "edition"), [("2026-12-31", ""), ("2027-01-01", "2027"), ("2027-02-01", "2027")])
def test_of_two_editions_on_one_windshield_the_one_that_admits_longest_is_reported(day, edition):
    permits = [Permit(design="staff", edition=each, score=0.97, box=BOX) for each in TERMS]
    assert {ENROLLED.foremost(each, datetime.fromisoformat(day)).edition for each in (permits, permits[::-1])} == {
        edition
    }


DAYS = [date(2027, 1, 1) + timedelta(days=count) for count in range(12)]
ends = st.sampled_from([None, *DAYS[:-1]])


@given(st.lists(st.tuples(ends, ends).map(lambda pair: Term(*(sorted(pair) if all(pair) else pair))), max_size=4))
def test_the_first_uncovered_day_is_the_first_that_no_edition_includes(terms):
    uncovered = [day for day in DAYS[3:] if not any(term.includes(day) for term in terms)]
    assert first_uncovered_day(terms, DAYS[3]) == next(iter(uncovered), None)


@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9999))), st.sampled_from([" ", ",", ", ", "\n"]))
def test_points_are_read_back_however_they_are_parted(points, gap):
    assert points_in(gap.join(f"{x},{y}" for x, y in points)) == tuple(points)


@pytest.mark.parametrize("text", ["1", "1,-2", "1.5,2", "1,x", "²,3", "1," + "9" * 5000])
def test_anything_else_is_no_points(text):
    with pytest.raises(UserError):
        points_in(text)
