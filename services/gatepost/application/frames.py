"""Works out what one frame does to its lane's passages."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from gatepost.application.lanes import LaneSession
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.messages import DecideRequest
from gatepost.domain.outbox import PULSE_LIFE
from gatepost.domain.passages.assignment import Assignment, assign, is_near
from gatepost.domain.passages.events import Glimpsed, Gone, Recognised, Ruling, Seen
from gatepost.domain.passages.evidence import SAME_MOMENT, Observation, reads_in
from gatepost.domain.passages.matching import (
    Link,
    is_the_next_vehicle,
    link_between,
    plainly_different,
    shows_part_of,
)
from gatepost.domain.passages.passage import Passage, State
from gatepost.domain.passages.rulings import needs_no_plate
from gatepost.domain.passages.tracks import Motion, Scene
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.plate import may_be
from gatepost.domain.rules.plate_camera import is_plate_camera
from gatepost.domain.rules.policy import held, judge
from gatepost.domain.verdict import Outcome, Verdict

GATHER_FOR = timedelta(seconds=0.5)
"""How long a verdict waits for the lane's other cameras. Chosen by judgement: a barrier takes seconds to rise."""
TOO_OLD = timedelta(seconds=10)
"""The age from which a frame says nothing of who is at the gate now. Chosen by judgement."""


class Taken(NamedTuple):
    """What became of a frame that shows a vehicle."""

    passage: Passage
    frame: Observation
    doubt: Verdict | None = None
    """What to answer in place of the decision, because that is `allow` and this frame does not show its vehicle."""


class FrameJudge:
    """Finds one frame's passage, and tells that passage what has happened."""

    def __init__(self, lane: LaneSession, request: DecideRequest, received: datetime) -> None:
        self.lane, self.request, self.time = lane, request, received - timedelta(seconds=request.age_seconds)
        self.camera, self.health = lane.cameras[request.camera], lane.health[request.camera]
        self.streaming = self.camera.mode == "stream"
        self.held_up = self.streaming and lane.now - received > PULSE_LIFE
        """Whether a stream's frame has waited so long for the database that the next one should decide."""
        self.camera_time = None
        with suppress(ValueError, OverflowError):
            stamp = datetime.fromisoformat(request.camera_time or "")
            zone = stamp.tzinfo or lane.site.settings.time_zone
            self.camera_time = stamp.replace(tzinfo=zone).astimezone(UTC)

    def take(self) -> Taken | None:
        """Returns None if there is no vehicle."""
        lane, health, request, analysis = self.lane, self.health, self.request, self.request.analysis
        health.last_contact = lane.now
        backlog = self.camera_time is not None and health.is_backlog(self.camera_time, self.time)
        if analysis is None:
            return None
        repeat = self.camera_time is not None and health.is_repeat(f"{self.camera_time} {request.digest}")
        late = self.time < (health.last_frame or self.time)
        health.note_frame(request.digest, self.time)
        if analysis.is_empty or self._is_a_sign(analysis):
            if not (backlog or repeat or late):
                self._move_on(health.scene.advanced(FrameAnalysis(), {}, self.time, self.streaming, near=False))
            return None
        reads = reads_in(analysis, request.camera_read)
        frame = Observation(
            camera=request.camera, analysis=analysis, reads=reads, digest=request.digest, time=self.time
        )
        found = assign(frame, self.camera, health.scene, health.traffic, lane.passages.values())
        frame = frame.model_copy(update={"near": is_near(frame, self.camera)})
        if backlog or (repeat and not self._is_in_front(found.passage)):
            return self._apart(frame, replayed=True)
        if self._is_overtaken(found.passage, late):
            return self._overtaken(frame)
        self._move_on(found.scene)
        if self.streaming and (track := found.scene.track(found.frame.track)) and track.is_scenery:
            return None
        return self._take(found)

    def _move_on(self, scene: Scene) -> None:
        finished = [each for each in self.health.scene.tracks if self.streaming and not scene.track(each.id)]
        self.health.scene, self.health.traffic = scene, self.health.traffic.with_finished(finished)

    def _is_a_sign(self, analysis: FrameAnalysis) -> bool:
        """Whether a plate with no vehicle is to be passed over. In a stream, a sign would never leave."""
        lane, plate = self.lane, analysis.plate
        if plate is None or analysis.vehicle or analysis.unanswered or not self.streaming:
            return False
        if is_plate_camera(self.camera, self.health.arrivals, analysis.greyscale):
            return False
        arrived = any(
            may_be(plate) & may_be(each.evidence.plate) for each in lane.passages.values() if not each.is_over
        )
        return not arrived and not lane.site.context_loader.load(lane.transaction, plate, lane.now).registry

    def _is_in_front(self, passage: Passage | None) -> bool:
        """Whether this camera's newest frame was of that passage."""
        name = self.request.camera
        times = {key: each.sightings[name].time for key, each in self.lane.passages.items() if name in each.sightings}
        return (
            passage is not None
            and not passage.is_over
            and passage.id == max(times, key=times.__getitem__, default=None)
        )

    def _is_overtaken(self, passage: Passage | None, late: bool) -> bool:
        """Whether newer frames, of this camera or another of its lane, show another vehicle or none."""
        newer = (each for each in self.lane.passages.values() if each.last_seen - self.time > SAME_MOMENT)
        replaced = any(each is not passage and each.evidence.latest.has_arrived for each in newer)
        return self.lane.now - self.time > TOO_OLD or ((late or replaced) and not self._is_in_front(passage))

    def _overtaken(self, frame: Observation) -> Taken:
        """A late frame changes nothing at the gate."""
        for passage in self.lane.passages.values():
            if link_between(frame, None, passage, self.streaming) is Link.PLATE:
                allowed = self.lane.effects.record(passage.id).outcome is Outcome.ALLOW
                if not allowed or self._alone(frame).outcome is Outcome.ALLOW:
                    return Taken(passage, frame)
        return self._apart(frame, replayed=False)

    def _alone(self, frame: Observation) -> Verdict:
        """Judges a frame by itself, without the other frames of its passage."""
        passage = Passage.begun(uuid4(), frame)
        context = replace(self.lane.contexts(passage)[frame.camera], admitted=True)
        return judge(passage.evidence.merged(frame.camera), context)

    def _new_passage(self, frame: Observation) -> Passage:
        camera, key = self.camera, uuid4()
        self.lane.effects.add(
            DecisionRecord(key, frame.camera, camera.gate, camera.direction, self.lane.now, self.camera_time)
        )
        return Passage.begun(key, frame)

    def _apart(self, frame: Observation, replayed: bool) -> Taken:
        """Records a frame as a decision of its own, which opens nothing and which no other frame joins."""
        verdict = self._alone(frame)
        if replayed:
            verdict = held(
                verdict, Reason.REPLAYED, Outcome.DENY if verdict.outcome is Outcome.DENY else Outcome.REVIEW
            )
        passage = self.lane.apply(self._new_passage(frame), Gone(verdict))
        return Taken(self.lane.passages.pop(passage.id), frame)

    def _take(self, found: Assignment) -> Taken:
        frame = found.frame.model_copy(update={"motion": Motion.UNKNOWN}) if self.held_up else found.frame
        passage, link = found.passage, found.link
        if found.duplicate and found.duplicate.is_undecided:
            verdict = self._alone(found.duplicate.evidence.latest)
            nothing = verdict.model_copy(update={"outcome": Outcome.NONE, "reasons": [Reason.NEVER_ARRIVED]})
            self.lane.apply(found.duplicate, Gone(nothing))
        if passage is None or (link is Link.ONE_OFF and self._is_newly_blocked(passage, frame)):
            return self._weigh(self._new_passage(frame), frame)
        if passage.state in {State.ALLOWED, State.PASSED, State.STALLED}:
            return self._after_allow(passage, frame, link)
        if passage.state is State.GATHERING and frame.camera in passage.sightings and not frame.may_be:
            return Taken(self.lane.apply(passage, Glimpsed(frame)), frame)
        return self._weigh(passage, frame, link)

    def _is_newly_blocked(self, passage: Passage, frame: Observation) -> bool:
        """A blocked plate is never put down to a misread of one that was let in."""
        misread = passage.grant is not None and not self._vouches(passage, frame, Link.ONE_OFF)
        return misread and Reason.BLOCKED in self._alone(frame).alerts

    def _ruling_with(self, passage: Passage, frame: Observation) -> tuple[Passage, Ruling]:
        trial = passage.model_copy(update={"evidence": passage.evidence.with_frame(frame)})
        return trial, self.lane.ruling(trial)

    def _weigh(self, passage: Passage, frame: Observation, link: Link = Link.NONE) -> Taken:
        """Adds a frame to a passage that is not let through yet."""
        lane = self.lane
        for earlier in [*lane.passages.values()]:
            if earlier.id != passage.id and (earlier.grant or earlier.refusal) and frame.shows(earlier.evidence.plate):
                before = earlier.evidence.latest_by_camera.get(frame.camera)
                alike = not (before and plainly_different(frame.analysis, before.analysis))
                passage = lane.apply(passage, Recognised(earlier, alike))
        trial, ruling = self._ruling_with(passage, frame)
        self._learn_the_camera(frame, ruling.verdict)
        wait_until = lane.now + GATHER_FOR if lane.cameras.keys() - trial.evidence.latest_by_camera.keys() else None
        return Taken(lane.apply(passage, Seen(trial.evidence, ruling, wait_until, link is Link.ONE_OFF)), frame)

    def _learn_the_camera(self, frame: Observation, verdict: Verdict) -> None:
        analysis, health = frame.analysis, self.health
        if verdict.registration and frame.near and not analysis.unanswered:
            health.note_arrival(verdict.registration, analysis.greyscale, verdict.vehicle is None)
            if frame.has_arrived and frame.reads:
                health.traffic = health.traffic.with_arrival(verdict.registration, analysis)

    def _vouches(self, passage: Passage, frame: Observation, link: Link) -> bool:
        """Whether a frame shows that an allowed passage's vehicle is still the one in view."""
        if link is Link.ONE_OFF and any(each.surely_read for each in passage.evidence.frames):
            return False
        read_at_last = passage.waved_through and self.streaming and link is Link.UNREAD_TRACK and frame.may_be
        if link is Link.PLATE or read_at_last or passage.evidence.is_backed(frame):
            return True
        return needs_no_plate(frame, self.lane.contexts(Passage.begun(passage.id, frame))[frame.camera])

    def _in_place_of(self, passage: Passage, frame: Observation) -> Taken:
        self.lane.end(passage)
        return self._weigh(self._new_passage(frame), frame)

    def _after_allow(self, passage: Passage, frame: Observation, link: Link) -> Taken:
        """Takes a frame of an allowed passage. It is answered `allow` only if it still shows that vehicle."""
        lane = self.lane
        if self._vouches(passage, frame, link):
            trial, ruling = self._ruling_with(passage, frame)
            verdict, known_alerts = ruling.verdict, lane.effects.record(passage.id).alerts
            blocked_since = Reason.BLOCKED in {*verdict.alerts} - {*known_alerts} and link is Link.PLATE
            stands_by_guard = passage.waved_through and not blocked_since
            if (
                verdict.outcome is Outcome.ALLOW
                or stands_by_guard
                or (passage.state is State.STALLED and not passage.waved_through)
            ):
                if frame.camera not in passage.sightings:
                    self._learn_the_camera(frame, verdict)
                return Taken(lane.apply(passage, Seen(trial.evidence, ruling)), frame)
            # A vehicle looks like none of its arrivals as it drives by.
            drives_by = frame.motion is not Motion.STANDING and frame.camera in passage.sightings
            serious = verdict.outcome is Outcome.DENY or verdict.alerts or frame.analysis.unanswered
            if serious or not (drives_by or verdict.reasons == [Reason.PLATE_UNCERTAIN]):
                return self._in_place_of(passage, frame)
        elif is_the_next_vehicle(frame, link, passage, self.streaming):
            return self._in_place_of(passage, frame)
        passage = lane.apply(passage, Glimpsed(frame, link is Link.ONE_OFF, shows_part_of(frame, passage)))
        outcome = Outcome.PENDING if self.streaming else Outcome.REVIEW
        return Taken(
            passage, frame, held(self._alone(frame).model_copy(update={"reasons": []}), Reason.PLATE_UNCERTAIN, outcome)
        )
