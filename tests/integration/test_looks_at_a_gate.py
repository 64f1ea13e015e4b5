"""A vehicle against its own earlier passages."""

from uuid import UUID

import pytest
from support.analyses import BLUE, BOX, appearance, read
from support.looks import OTHER, OWN, body, like, seen, visit

from gatepost.application import looks
from gatepost.application.erasure import erase_plate, forget_appearance
from gatepost.application.passages import get_camera_context
from gatepost.application.retention import forget_old
from gatepost.application.whitening import refit_whitenings
from gatepost.domain.analysis import Sticker, Windshield
from gatepost.domain.rules.site import Camera, Gate
from gatepost.platform.errors import Conflict
from gatepost.storage.history_tables import AppearanceRow, WhiteningRow

UNLIKE = ["unlike_earlier_passages"]


def by_plate_alone(gate, *plates):
    for plate in plates:
        gate.register(plate, make=None, model=None, permit=None)
    return plates


def has_come_once(gate):
    by_plate_alone(gate, "AB0123")
    assert "history" not in visit(gate, seen()).checks
    return gate


@pytest.fixture
def known(gate):
    return has_come_once(gate)


def listed(gate):
    return {each.plate: each.passages for each in looks.list_two_bodies(gate.site)}


@pytest.mark.parametrize(("evidence", "view"), [("all", "front"), ("plate", "rear")])
def test_a_clone_is_caught_from_the_second_visit_whatever_the_gate_checks(known, evidence, view):
    known.set(Gate, "gate", evidence=evidence)
    known.set(Camera, "gate", view=view)
    assert visit(known, seen(OTHER)).reasons == UNLIKE
    assert visit(known, seen(like(OWN, 0.7))).checks["history"] == "passed"


def test_a_gate_that_does_not_compare_teaches_no_other_gate_a_clone(known):
    known.set(Gate, "gate", compare_looks=False)
    assert visit(known, seen(OTHER)).outcome == "allow"
    known.set(Gate, "gate", compare_looks=True)
    assert visit(known, seen(OTHER)).reasons == UNLIKE


def test_a_clone_right_behind_the_owner_is_caught(known):
    owner, clone = visit(known, seen()), known.send(seen(OTHER))
    assert (owner.outcome, clone.outcome) == ("allow", "review") and clone.id != owner.id


def test_the_same_model_in_other_paint_is_caught_but_not_by_other_light(known):
    visit(known, seen())
    sister = like(OWN, 0.7)
    assert visit(known, seen(sister, colour=BLUE)).reasons == UNLIKE
    assert visit(known, seen(sister, colour=BLUE, dark=True)).outcome == "allow"


def test_the_same_model_and_paint_is_caught_by_its_stickers(gate):
    def with_sticker_at(x):
        sticker = Sticker(box=(x, 200, x + 24, 224), score=0.99)
        return seen(permits=[], windshield=Windshield(box=(300, 140, 600, 240)), stickers=[sticker])

    by_plate_alone(gate, "AB0123")
    assert [visit(gate, with_sticker_at(x)).reasons for x in (320, 550, 323)] == [[], UNLIKE, []]


def test_a_clone_cannot_teach_itself_in_through_a_guard_or_push_out_the_owner(known):
    for _ in range(10):
        decision = visit(known, seen(OTHER))
        assert decision.outcome == "review"
        known.answer(decision, "allow")
        known.send(seen(OTHER))
    assert visit(known, seen()).checks["history"] == "passed"


def test_a_guard_who_lets_in_a_near_miss_confirms_it(known):
    known.answer(held := visit(known, seen(like(OWN, 0.48))), "allow")
    assert held.reasons == UNLIKE and listed(known) == {}
    assert visit(known, seen(like(OWN, 0.48))).outcome == "allow"


def test_a_manager_sees_a_plate_on_two_bodies_and_says_which_is_its_own(any_gate):
    gate = has_come_once(any_gate)
    first, second = (UUID(visit(gate, seen(OTHER)).id) for _ in "ab")
    comparison = looks.compare(gate.site, first)
    assert listed(gate) == {"AB0123": 2} and comparison.unlike and len(comparison.earlier) == 1
    looks.confirm_vehicle(gate.site, second, False, "a guard")
    assert listed(gate) == {}
    assert [visit(gate, seen(each)).outcome for each in (OWN, OTHER)] == ["allow", "allow"]

    looks.confirm_vehicle(gate.site, UUID(visit(gate, seen(body(2))).id), True, "a manager")
    assert [visit(gate, seen(each)).outcome for each in (body(2), OWN)] == ["allow", "review"]
    looks.dismiss_other_bodies(gate.site, "AB 0123", "a manager")
    assert listed(gate) == {} and visit(gate, seen()).reasons == UNLIKE
    with pytest.raises(Conflict):
        looks.confirm_vehicle(gate.site, UUID(visit(gate, seen(plate="XY999")).id), False, "a guard")


def test_another_camera_confirms_a_vehicle_but_does_not_contradict_it(known):
    for name in ("side", "behind"):
        known.set(Camera, name)
    assert visit(known, seen(), "side").checks["history"] == "passed"
    assert "history" not in visit(known, seen(OTHER), "behind").checks


def test_each_camera_of_a_lane_compares_and_either_holds_a_clone(any_gate):
    by_plate_alone(any_gate, "AB0123")
    any_gate.set(Camera, "rear", gate="gate")
    rear = body(2)
    assert any_gate.together(gate=seen(), rear=seen(rear))[0].outcome == "allow"
    assert sorted(each.camera for each in any_gate.stored(AppearanceRow)) == ["gate", "rear"]
    assert any_gate.together(gate=seen(), rear=seen(OTHER))[0].reasons == UNLIKE
    assert any_gate.together(gate=seen(), rear=seen(rear))[0].checks["history"] == "passed"


def test_a_camera_that_misreads_a_kerb_does_not_hold_the_owner(known):
    known.set(Camera, "near", gate="gate")
    known.together(gate=seen(), near=seen())
    kerb = seen(OTHER, plate=read("HHH", score=0.05, readings={"HHH": 0.05}, box=BOX))
    assert known.together(gate=seen(), near=kerb)[0].outcome == "allow"


def test_a_new_model_or_a_managers_word_starts_afresh(known):
    known.register("AB0123", make="Audi", model="A4")
    assert [visit(known, seen(each)).outcome for each in (OTHER, OWN)] == ["allow", "review"]
    forget_appearance(known.site, "AB0123", "a manager")
    assert [visit(known, seen(each)).outcome for each in (OWN, OTHER)] == ["allow", "review"]
    looks.forget_cameras_appearances(known.site, "gate", "a manager")
    assert visit(known, seen(OTHER)).outcome == "allow"


@pytest.mark.parametrize(("answer", "last"), [("allow", "allow"), ("deny", "review")])
def test_a_camera_that_is_moved_far_starts_afresh_but_a_row_of_clones_does_not_move_it(gate, answer, last):
    plates = by_plate_alone(gate, "AA111", "BB222", "CC333", "DD444")
    for at, plate in enumerate(plates):
        visit(gate, seen(body(at), plate))
    for at, plate in enumerate(plates[:3]):
        gate.answer(visit(gate, seen(body(10 + at), plate)), answer)
    assert [visit(gate, seen(body(10 + at), plates[at])).outcome for at in (3, 0)] == [last, last]


def test_what_a_gate_learns_in_shadow_mode_is_its_own(known):
    known.set(Camera, "trial")
    known.set(Gate, "trial", shadow=True)
    for _ in range(10):
        assert visit(known, seen(OTHER), "trial").outcome == "allow"
    assert [visit(known, seen(each)).outcome for each in (OTHER, OWN)] == ["review", "allow"]
    known.set(Gate, "trial", shadow=False)
    assert visit(known, seen(body(2)), "trial").reasons == UNLIKE


def test_a_site_refits_the_whitening_to_what_its_own_vehicles_share(any_gate):
    def in_this_garage(car, day):
        return 1.5 * body(50) + like(body(car), 0.95, 100 + 20 * day + car)

    plates = by_plate_alone(any_gate, *(f"{each}{each}{at}{at}7" for at, each in enumerate("ABCDEFGHJ")))
    for day in range(2):
        for car, plate in enumerate(plates):
            assert visit(any_gate, seen(in_this_garage(car, day), plate)).outcome == "allow"
    assert visit(any_gate, seen(in_this_garage(18, 2), plates[0])).outcome == "allow"
    refit_whitenings(any_gate.site)
    (fitted,) = any_gate.stored(WhiteningRow)
    assert visit(any_gate, seen(in_this_garage(19, 2), plates[1])).reasons == UNLIKE
    assert visit(any_gate, seen(in_this_garage(1, 2), plates[1])).outcome == "allow"
    refit_whitenings(any_gate.site)
    assert any_gate.stored(WhiteningRow)[0].revision == fitted.revision
    erase_plate(any_gate.site, plates[0], "a manager")
    assert any_gate.stored(WhiteningRow) == []


def test_a_fleet_of_one_model_is_not_locked_out_by_its_own_whitening(gate):
    plates = by_plate_alone(gate, *(f"{each}{each}{at}{at}7" for at, each in enumerate("ABCDEFGHJ")))
    for day in range(4):
        for car, plate in enumerate(plates):
            assert visit(gate, seen(like(OWN, 0.95, 100 + 20 * day + car), plate)).outcome == "allow"
        refit_whitenings(gate.site)


def test_a_front_of_format_0002_is_compared_until_there_is_a_portrait(gate):
    def with_front(front, portrait):
        return seen(portrait, appearance=appearance().model_copy(update={"embedding": front, "network": "old"}))

    by_plate_alone(gate, "AB0123")
    assert not get_camera_context(gate.site, "gate", "").fronts
    for number in (1, 2):
        data = {"likeness": [9, 0, 1], "colour": "#a02020", "dark": False}
        keys = {"decision": UUID(int=number), "camera": "gate", "plate": "AB0123", "time": gate.now}
        gate.add(AppearanceRow(**keys, view="gate/old//", data=data))
    assert get_camera_context(gate.site, "gate", "").fronts
    assert visit(gate, with_front([0, 9, 1], OTHER)).reasons == UNLIKE
    assert visit(gate, with_front([9, 1, 1], OWN)).checks["history"] == "passed"
    assert visit(gate, with_front([9, 1, 1], OTHER)).reasons == UNLIKE


def test_appearances_are_kept_for_90_days(known):
    visit(known, seen(OTHER))
    known.wait(91 * 86400)
    forget_old(known.site)
    assert known.stored(AppearanceRow) == []
