"""Properties of the passage's state machine and of tracks, for any order of events."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from hypothesis import given
from hypothesis import strategies as st
from support.analyses import analysis, car

from gatepost.domain.geometry import Box
from gatepost.domain.passages import events
from gatepost.domain.passages.evidence import Evidence, Observation
from gatepost.domain.passages.machine import step
from gatepost.domain.passages.passage import Passage, State
from gatepost.domain.passages.tracks import Motion, Scene, positions_in
from gatepost.domain.verdict import Outcome, Verdict

START = datetime(2027, 3, 10, tzinfo=UTC)
OUTCOMES = st.sampled_from([Outcome.ALLOW, Outcome.REVIEW, Outcome.DENY])
KINDS = ["frame", "frame", "frame", "wait over", "answer", "correction", "pulse lost", "gone"]
HAPPENINGS = st.tuples(st.sampled_from(KINDS), OUTCOMES, st.sampled_from(Motion), st.booleans())


def frame_at(time, motion=Motion.STANDING):
    seen = analysis()
    return Observation(camera="gate", analysis=seen, reads=[seen.plate], digest=str(time), time=time, motion=motion)


def event_for(passage, time, kind, outcome, motion, flag):
    """The event as a use case would send it, or None where none would."""
    verdict = Verdict(outcome=outcome, registration="AB0123")
    match kind:
        case "frame" if not passage.is_over:
            evidence = passage.evidence.with_frame(frame_at(time, motion))
            return events.Seen(evidence, events.Ruling(verdict), time + timedelta(seconds=0.5) if flag else None)
        case "wait over":
            return events.WaitOver(events.Ruling(verdict))
        case "answer" if passage.grant is None and outcome is not Outcome.REVIEW:
            return events.Answered(outcome, verdict, flag, time)
        case "correction":
            on_record = Outcome.ALLOW if passage.grant or passage.state is State.STALLED else Outcome.REVIEW
            evidence = Evidence(frames=passage.evidence.frames, correction="CD4567")
            return events.JudgedAgain(evidence, verdict, on_record, passage.refusal is not None)
        case "pulse lost" if passage.grant:
            return events.PulseLost(time)
        case "gone":
            return events.Gone(verdict)


@given(st.lists(HAPPENINGS, max_size=20))
def test_a_passage_holds_at_most_one_pulse_and_one_entry_and_opens_only_with_cause(happenings):
    passage, pulses, counted = Passage.begun(uuid4(), frame_at(START)), 0, False
    for second, happening in enumerate(happenings):
        if (event := event_for(passage, START + timedelta(seconds=second), *happening)) is None:
            continue
        before, as_stored = passage, passage.model_dump_json()
        passage, effects = step(before, event)
        assert before.model_dump_json() == as_stored
        assert step(Passage.model_validate_json(as_stored), event) == (passage, effects)
        kinds = [type(each) for each in effects]
        pulses += kinds.count(events.Open) - kinds.count(events.GiveBack)
        counted = (counted or events.Count in kinds) and events.GiveBack not in kinds
        assert pulses == counted == (passage.grant is not None) == (passage.state in {State.ALLOWED, State.PASSED})
        if events.Open in kinds and not isinstance(event, events.Answered):
            assert before.refusal is None and (before.waved_through or event.ruling.verdict.outcome is Outcome.ALLOW)
            assert before.state is State.GATHERING or event.evidence.latest.has_arrived


def motions(boxes, view):
    scene, found = Scene(), []
    for at, box in enumerate(boxes):
        seen, time = analysis(vehicle=car(box.rounded())), START + timedelta(seconds=0.2 * at)
        scene = scene.advanced(seen, scene.pair(positions_in(seen), time, True), time, True, near=True)
        found.append(scene.tracks[0].motion(view))
    assert scene.last_id == 1
    return found


JITTER = st.lists(st.tuples(*[st.floats(-2, 2)] * 4), min_size=8, max_size=8)


def shaken(boxes, jitter):
    return [Box(*map(sum, zip(box, noise, strict=True))) for box, noise in zip(boxes, jitter, strict=True)]


@given(st.floats(-25, 25), st.floats(8, 30), st.floats(1, 1.06), JITTER)
def test_a_drive_is_an_approach_in_one_view_and_never_in_the_other(across, down, growth, jitter):
    path = [Box.around(500 + across * at, 250 + down * at, 300 * growth**at, 240 * growth**at) for at in range(8)]
    for boxes, view, other in ((path, "front", "rear"), (path[::-1], "rear", "front")):
        assert Motion.APPROACHING in motions(shaken(boxes, jitter), view)
        assert {Motion.APPROACHING, Motion.STANDING}.isdisjoint(motions(shaken(boxes, jitter), other))


@given(st.floats(20, 70), st.sampled_from(["front", "rear", None]), JITTER)
def test_a_vehicle_that_crosses_never_arrives_and_one_that_only_jitters_stands(speed, view, jitter):
    crossing = [Box.around(200 + speed * at, 400, 300, 240) for at in range(8)]
    assert {Motion.APPROACHING, Motion.STANDING}.isdisjoint(motions(shaken(crossing, jitter), view))
    assert motions(shaken(crossing[:1] * 8, jitter), view)[4:] == [Motion.STANDING] * 4
