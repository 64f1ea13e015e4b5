"""Permits that are issued to a holder, at a gate. The gate's clock starts on 10 March 2027."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.analyses import analysis
from support.registries import BY, edit, standing, stored, sync, visit

from gatepost.application import holders, issued_permits
from gatepost.application.passages import decide
from gatepost.domain.messages import DecideRequest
from gatepost.domain.rules.site import Camera
from gatepost.platform.errors import Conflict
from gatepost.storage.enrolment_tables import ExampleRow

DAY = 86400
HEAD = "plate,holder,permit,permit_serial,valid_from,valid_until,max_on_site"


def issue(gate, *plates, extend=False, **terms):
    holder, terms = stored(gate)[plates[0]].holder_id, {"design": "staff", "serial": "1"} | terms
    cover, warnings = issued_permits.issue_permit(gate.site, holder, plates, terms, BY, extend=extend)
    return cover.permit.key, warnings


def change(gate, key, **changes):
    return issued_permits.change_permit(gate.site, key, changes, BY)


def test_next_years_permit_takes_over_on_its_first_day(gate):
    gate.add(ExampleRow(network="sticker_verifier", digest="2", name=["green"], png=b""))
    sync(gate, HEAD, "CAR1,Unit 1,staff,1,,2027-03-12,", "CAR1,Unit 1,green,1,2027-03-12,2027-03-13,")
    allowed, wrong = ("allow",), ("review", "permit_wrong")
    for day in ([allowed, wrong], [allowed, wrong], [allowed, allowed], [wrong, allowed], [("deny", "expired")] * 2):
        assert [visit(gate, "CAR1", permits=[each])[:2] for each in ("staff", "green")] == day
        gate.wait(DAY)


def test_a_permit_that_is_entered_early_changes_nothing_for_a_vehicle_with_this_years(gate):
    sync(gate, "plate,holder,permit,valid_until", "CAR1,Unit 1,staff,2027-03-10", "CAR2,Unit 1,,")
    key, warnings = issue(gate, "CAR1", "CAR2", valid_from="2027-03-11", valid_until="2027-03-11")
    assert warnings == ["The registration of CAR1 ends on 2027-03-10, before the permit does."]
    assert issued_permits.change_permit(gate.site, key, {}, BY, extend=True)[1] == []
    assert (visit(gate, "CAR1"), visit(gate, "CAR2")) == (("allow",), ("deny", "not_yet_valid"))
    assert standing(gate, "CAR2").why == "Its next permit begins on 2027-03-11."
    gate.wait(DAY)
    assert (visit(gate, "CAR1"), visit(gate, "CAR2", permits=[])) == (("allow",), ("review", "permit_missing"))
    assert gate.decisions[-1].permit_serial == "1"
    gate.wait(DAY)
    assert visit(gate, "CAR2") == ("deny", "expired")


def test_a_shared_permit_admits_only_as_many_as_it_has_places(any_gate):
    gate = any_gate
    gate.set(Camera, "out", gate="gate", direction="exit")
    sync(gate, HEAD, "CAR1,Unit 1,staff,1,,,1", "CAR2,Unit 1,staff,1,,,", "CAR3,Unit 1,staff,1,,,")
    issue(gate, "CAR3", serial="its own")
    assert [visit(gate, each) for each in ("CAR3", "CAR1", "CAR1")] == [("allow",)] * 3
    assert visit(gate, "CAR2") == ("review", "permit_full") and standing(gate, "CAR2").label == "Permit full"
    visit(gate, "CAR1", camera="out")
    assert visit(gate, "CAR2") == ("allow",)


def test_two_lanes_at_once_do_not_both_take_the_last_place(any_gate):
    gate, plates = any_gate, [f"CAR{number}" for number in range(2, 6)]
    sync(gate, HEAD, *(f"{each},Unit 1,staff,1,,,1" for each in plates))
    for each in plates:
        gate.set(Camera, each)
    frames = [DecideRequest(camera=each, analysis=analysis(each), digest=each) for each in plates]
    with ThreadPoolExecutor(len(frames)) as pool:
        outcomes = [each.decision.outcome for each in pool.map(lambda frame: decide(gate.site, frame), frames)]
    assert sorted(outcomes) == ["allow", "review", "review", "review"]


def test_no_import_brings_back_a_withdrawn_permit(gate):
    sync(gate, HEAD, "CAR1,Unit 1,staff,1,,,", source="hr")
    key = stored(gate)["CAR1"].permits[0].key
    change(gate, key, withdrawn=True)
    for row in ("CAR1,Unit 1,staff,1,,,", "CAR1,Unit 1,,,,,", "CAR2,Unit 2,Staff,1,,,", "CAR1,Unit 1,staff,1,,,"):
        sync(gate, HEAD, row, source="hr", replace=True, force=True)
        assert visit(gate, row[:4]) == ("deny", "permit_withdrawn")
    change(gate, key, withdrawn=False)
    assert visit(gate, "CAR1") == ("allow",)


def test_a_vehicle_that_loses_its_permit_is_not_admitted_on_its_plate(gate):
    sync(gate, "plate,holder", "CAR1,Unit 1", "CAR2,Unit 1", "CAR3,Unit 1", "CAR4,Unit 2")
    key, _ = issue(gate, "CAR1", "CAR2", "CAR3")
    for refused in (lambda: issue(gate, "CAR4"), lambda: change(gate, key, plates=["CAR4"])):
        with pytest.raises(Conflict, match=r"issued before|not one of this holder's"):
            refused()
    change(gate, key, plates=["CAR1", "CAR3"])
    edit(gate, "CAR3", holder="Unit 2")
    holders.change_holder(gate.site, stored(gate)["CAR1"].holder_id, {"name": "Unit 1a"}, BY)
    sync(gate, HEAD, "CAR1,Unit 1a,,,,,")
    assert [visit(gate, f"CAR{each}") for each in (1, 2, 3)] == [("allow",), *[("deny", "permit_withdrawn")] * 2]
    issued_permits.delete_permit(gate.site, key, BY)
    assert visit(gate, "CAR2", permits=[]) == ("allow",)
