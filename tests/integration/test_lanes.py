"""Several cameras on one lane, and which way and where a vehicle must be."""

import pytest
from support.analyses import BLUE, EMPTY, NEAR, analysis, appearance, car, read

from gatepost.application.decisions import search_decisions
from gatepost.application.passages import decide, end_silent_passages, get_camera_context
from gatepost.domain.analysis import Portrait
from gatepost.domain.geometry import Box
from gatepost.domain.messages import DecideRequest
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.search import Search

BARE = {"permits": [], "windshield": None, "appearance": None}
CLONE = analysis(appearance=appearance(VW_Golf=0.9))
TOWARDS = [Box.around(500, 200 + 40 * step, 300 + 40 * step, 260 + 30 * step).rounded() for step in range(6)]
SMALL = [Box.around(500, 300 + 40 * step, 180, 160).rounded() for step in range(9)]
ACROSS = [Box.around(220 + 110 * step, 400, 400, 340).rounded() for step in range(6)]


@pytest.fixture
def lane(any_gate):
    any_gate.set(Camera, "close", gate="gate")
    return any_gate


def drive(gate, boxes, plate="AB0123", stands=0, after=60):
    gate.wait(after)
    answers = [gate.send(analysis(plate, vehicle=car(box))) for box in [*boxes, *[boxes[-1]] * stands]]
    for _ in range(2):
        gate.send(EMPTY, after=2)
    return {each.outcome for each in answers}


def test_two_cameras_make_one_decision_one_pulse_and_one_entry(lane):
    lane.issue_pass("XY9876", entries=2)
    first, second = lane.together(gate=analysis("XY9876"), close=analysis("XY9876"))
    assert first.id == second.id and (first.outcome, second.outcome) == ("allow", "allow")
    assert (lane.outcomes, lane.pulses, lane.entries_left) == (["allow"], 1, [1])
    assert [each.other_cameras for each in search_decisions(lane.site, Search(camera="close"), 5)] == [["close"]]


@pytest.mark.parametrize("order", [1, -1])
def test_one_cameras_plate_and_the_others_permit_add_up(lane, order):
    frames = [("gate", analysis(None)), ("close", analysis(**BARE))][::order]
    assert {(each.outcome, each.registration) for each in lane.together(**dict(frames))} == {("allow", "AB0123")}
    assert (lane.outcomes, lane.pulses) == (["allow"], 1)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("other", "reason"),
    [(CLONE, "make_model_mismatch"), (analysis("AB0124"), "plate_uncertain"), (analysis("XY9876"), "cameras_disagree")],
)
def test_one_cameras_doubt_is_weighed_before_the_other_opens(lane, other, reason, order):
    answers = lane.together(**dict([("gate", analysis()), ("close", other)][::order]))
    assert (answers[::order][0].outcome, answers[::order][0].reasons, lane.pulses) == ("review", [reason], 0)


def test_the_guard_gets_the_picture_of_the_camera_that_doubts(lane):
    lane.together(gate=CLONE.model_copy(update={"width": 1234}), close=analysis())
    assert lane.decisions[0].width == 1234


def test_a_silent_camera_delays_the_answer_and_no_more(lane):
    waiting = decide(lane.site, DecideRequest(camera="gate", analysis=analysis(), digest="a"))
    assert (waiting.wait_seconds, waiting.decision.outcome, lane.pulses) == (0.5, "pending", 0)
    lane.wait(1)  # And the gateway has died.
    end_silent_passages(lane.site)
    assert (lane.outcomes, lane.pulses) == (["allow"], 1)


@pytest.mark.parametrize("delay", [1, 8])
def test_a_camera_that_sees_the_vehicle_later_joins_its_decision(lane, delay):
    (first,) = lane.together(gate=analysis())
    lane.send(EMPTY)
    assert (lane.send(analysis(**BARE), camera="close", after=delay).id, lane.pulses) == (first.id, 1)


def test_a_far_resident_at_one_camera_lends_no_plate_to_a_stranger_at_the_other(lane):
    far_off = analysis(vehicle=car((800, 60, 990, 220)))
    assert "allow" not in {each.outcome for each in lane.together(gate=far_off, close=analysis(None))}


def test_a_resident_who_crosses_one_camera_lends_no_plate_to_a_stranger_at_the_other(lane):
    lane.set(Camera, "gate", mode="stream")
    for box in ACROSS[:3]:
        lane.send(analysis(vehicle=car(box)))
    assert (lane.send(analysis(None), camera="close").outcome, lane.pulses) == ("review", 0)


@pytest.mark.parametrize("apart", [{"lane_name": "left"}, {"direction": "exit"}])
def test_cameras_of_other_lanes_decide_alone(lane, apart):
    lane.set(Camera, "close", **apart)
    assert [lane.send(analysis(), camera=name).outcome for name in ("gate", "close")] == ["allow", "allow"]
    assert (lane.outcomes, lane.pulses) == (["allow", "allow"], 2)


def test_a_camera_that_is_taken_out_of_the_lane_takes_its_frames_along(lane):
    held, _ = lane.together(gate=analysis(permits=[]), close=analysis(permits=[]))
    lane.set(Camera, "close", lane_name="left")
    assert (lane.send(analysis()).id, lane.outcomes) == (held.id, ["allow"])


def test_a_camera_that_is_moved_to_another_gate_no_longer_opens_the_first(gate):
    gate.send(analysis(permits=[]))
    gate.set(Gate, "south")
    gate.set(Camera, "gate", gate="south")
    assert (gate.send(analysis()).gate, gate.outcomes, gate.pulses) == ("south", ["review", "allow"], 0)


@pytest.mark.parametrize(
    ("view", "path", "stands", "opens"),
    [
        ("front", TOWARDS, 0, True),
        ("front", TOWARDS[::-1], 0, False),
        ("front", TOWARDS[::-1], 10, False),
        ("front", ACROSS, 0, False),
        ("front", SMALL[:5], 5, False),
        ("front", SMALL, 0, True),
        ("front", [NEAR], 5, True),
        ("rear", TOWARDS[::-1], 0, True),
        ("rear", TOWARDS, 0, False),
        ("rear", ACROSS, 0, False),
        (None, TOWARDS, 0, True),
        (None, TOWARDS[::-1], 0, False),
        (None, TOWARDS[::-1], 5, True),
        (None, ACROSS, 0, False),
    ],
)
def test_a_stream_opens_only_for_a_vehicle_on_its_way_to_the_barrier(stream, view, path, stands, opens):
    stream.set(Camera, "gate", view=view)
    stream.issue_pass("XY9876")
    answers = drive(stream, path, "XY9876", stands)
    result = (answers, stream.outcomes, stream.pulses, stream.entries_left, stream.on_site)
    nothing = {"pending"}, ["none"], 0, [1], []
    assert result == (({"pending", "allow"}, ["allow"], 1, [0], ["XY9876"]) if opens else nothing)


def test_a_vehicle_that_came_the_wrong_way_and_then_waits_reaches_a_guard(stream):
    stream.set(Camera, "gate", view="front")
    drive(stream, TOWARDS[::-1], stands=30)
    assert ([each.reasons for each in stream.decisions], stream.pulses) == ([["wrong_way"]], 0)


def test_a_view_is_learned_from_vehicles_that_wait_but_not_from_a_few_that_leave(stream):
    def view():
        return get_camera_context(stream.site, "gate", "").lane.view

    assert not any("allow" in drive(stream, TOWARDS[::-1]) for _ in range(10)) and view() is None
    for _ in range(4):
        drive(stream, TOWARDS[::-1], stands=5)
    assert view() == "rear" and "allow" in drive(stream, TOWARDS[::-1]) and "allow" not in drive(stream, TOWARDS)


def facing(end, plate="AB0123"):
    return analysis(plate, portrait=Portrait(embedding=[1, 0], network="a test", facing=end))


@pytest.mark.parametrize(
    ("view", "end", "opens"),
    [
        ("front", "rear", False),
        ("rear", "front", False),
        ("rear", "rear", True),
        ("front", None, True),
        (None, "rear", True),
    ],
)
def test_a_trigger_camera_holds_a_vehicle_that_faces_the_wrong_way(gate, view, end, opens):
    gate.set(Camera, "gate", view=view)
    assert (gate.send(facing(end)).reasons, gate.pulses) == (([], 1) if opens else (["wrong_way"], 0))


def test_a_trigger_camera_learns_its_view_from_the_end_that_vehicles_show(gate):
    for number in range(32):
        gate.send(facing("front", f"XY{number * 111:04}"), after=300)
    assert gate.send(facing("rear"), after=300).reasons == ["wrong_way"]


def test_paint_that_changes_as_a_vehicle_drives_by_starts_no_passage(stream):
    for step, box in enumerate(TOWARDS):
        stream.send(analysis(vehicle=car(box, ["#202020", "#d0d0d0"][step % 2])))
    assert (stream.outcomes, stream.pulses) == (["allow"], 1)


def test_a_vehicle_that_is_hidden_for_a_few_seconds_keeps_its_passage(stream):
    allowed = stream.stand(analysis())
    for _ in range(4):
        stream.send(EMPTY, after=1)
    assert (stream.send(analysis()).id, stream.outcomes, stream.pulses) == (allowed.id, ["allow"], 1)


def test_a_shadow_that_is_taken_for_a_vehicle_calls_no_guard_and_blocks_no_queue(stream):
    answers = [stream.send(analysis(None, **BARE), after=4).outcome for _ in range(20)]
    assert (set(answers), answers[-1]) == ({"pending", "none"}, "none") and "review" not in stream.outcomes
    assert [each.role for each in get_camera_context(stream.site, "gate", "").lane.known] == ["passing"]


def come(gate, plates, box):
    for plate in plates:
        gate.register(plate)
    return [gate.send(analysis(plate, vehicle=car(box)), after=300).reasons for plate in plates]


@pytest.mark.parametrize("box", [(275, 110, 627, 443), (640, 0, 1000, 200)], ids=["a photo", "far off"])
def test_what_is_unlike_a_cameras_vehicles_is_held_however_often_it_comes(gate, box):
    assert come(gate, [f"{letter * 3}100" for letter in "CDEFG"], NEAR) == [[]] * 5
    assert come(gate, ["HHH100"] * 6, box) == [["out_of_place"]] * 6 and come(gate, ["HHH100"], NEAR) == [[]]


def test_a_camera_that_is_moved_is_followed(gate):
    come(gate, [f"{letter * 3}100" for letter in "CDEFGHJKL"], NEAR)
    after = come(gate, [f"{letter * 3}200" for letter in "CDEFG"], (640, 0, 940, 240))
    assert after == [["out_of_place"]] * 3 + [[]] * 2


def test_a_new_camera_holds_a_small_vehicle_far_off_in_a_corner_unless_it_is_a_free_exit(gate):
    assert come(gate, ["CCC100"], (760, 90, 960, 290)) == [["out_of_place"]]
    gate.set(Camera, "gate", direction="exit")
    assert come(gate, ["CCC100"], (760, 90, 960, 290)) == [[]]


@pytest.mark.parametrize(("blocked", "after"), [(False, 15), (True, 15), (True, 1)])
def test_a_like_coloured_follower_one_character_off_gets_its_own_passage(gate, blocked, after):
    if blocked:
        gate.register("AB0124", blocked=True)
    first, second = gate.send(analysis()), gate.send(analysis("AB0124"), after=after)
    assert second.id != first.id and (second.outcome, bool(second.alerts)) == ("deny", blocked)


@pytest.mark.parametrize("blocked", [False, True])
def test_a_late_identification_at_a_free_exit_counts(any_gate, blocked):
    gate = any_gate
    gate.set(Camera, "out", gate="gate", direction="exit")
    gate.send(analysis())
    gate.register("AB0123", blocked=blocked)
    gate.wait(600)
    doubtful = read("AB0128", {5: {"8": 0.5, "9": 0.5}})
    ids = {gate.send(analysis(plate), camera="out").id for plate in (None, doubtful, "AB0123", "AB0123")}
    leaving = gate.decisions[-1]
    assert (ids, leaving.registration, bool(leaving.alerts)) == ({leaving.id}, "AB0123", blocked)
    assert (gate.on_site, gate.pulses) == ([], 2)


def test_a_reply_says_what_the_record_says(gate):
    gate.set(Gate, "gate", anti_passback="flag")
    told = {"id", "version", "outcome", "reasons", "alerts", "registration", "barrier", "answer"}
    frames = [
        analysis(None),
        analysis(permits=[]),
        analysis(),
        analysis(),
        analysis("XY9876", vehicle=car(colour=BLUE)),
    ]
    for at, frame in enumerate([*frames, frames[-1]]):
        reply = gate.send(frame)
        assert reply.model_dump(include=told) == gate.decisions[-1].model_dump(include=told)
        if at == len(frames) - 1:
            gate.answer(reply, "deny")
