"""Tells a lane's passages of a frame that shows what is at the gate now."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from gatepost.application.lanes import LaneSession
from gatepost.domain.passages.events import Glimpsed, Gone, Recognised, Ruling, Seen
from gatepost.domain.passages.evidence import Evidence, Observation
from gatepost.domain.passages.matching import Link, plainly_different, shows_part_of
from gatepost.domain.passages.passage import Passage, State
from gatepost.domain.passages.rulings import needs_no_plate
from gatepost.domain.passages.sequel import Sequel, is_tied_to, when_not_tied, when_tied
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.policy import judge
from gatepost.domain.verdict import Outcome, Verdict

GATHER_FOR = timedelta(seconds=0.5)
"""How long a verdict waits for the lane's other cameras. Chosen by judgement: a barrier takes seconds to rise."""


class Taken(NamedTuple):
    """What became of a frame that shows a vehicle."""

    passage: Passage
    frame: Observation
    doubt: Verdict | None = None
    """What to answer in place of the decision, because that is `allow` and this frame does not show its vehicle."""


@dataclass(frozen=True)
class Arrival:
    """One frame of a vehicle, in its lane."""

    lane: LaneSession
    frame: Observation
    camera_time: datetime | None

    @property
    def _streaming(self) -> bool:
        return self.lane.cameras[self.frame.camera].mode == "stream"

    def alone(self) -> Verdict:
        """Judges the frame by itself, without the other frames of its passage."""
        passage, camera = Passage.begun(uuid4(), self.frame), self.frame.camera
        return judge(passage.evidence.merged(camera), replace(self.lane.contexts(passage)[camera], admitted=True))

    def new_passage(self) -> Passage:
        name, key = self.frame.camera, uuid4()
        camera = self.lane.cameras[name]
        self.lane.effects.add(DecisionRecord(key, name, camera.gate, camera.direction, self.lane.now, self.camera_time))
        return Passage.begun(key, self.frame)

    def join(self, passage: Passage | None, link: Link, duplicate: Passage | None) -> Taken:
        """Takes the frame to the passage that it is linked to, or to a new one."""
        lane, frame = self.lane, self.frame
        if duplicate and duplicate.is_undecided and (verdict := lane.effects.record(duplicate.id).verdict):
            nothing = verdict.model_copy(update={"outcome": Outcome.NONE, "reasons": [Reason.NEVER_ARRIVED]})
            lane.apply(duplicate, Gone(nothing))
        if passage and self._began_at_another_gate(passage):
            lane.end(passage)
            passage = None
        if passage is None:
            return self._weigh(self.new_passage())
        if passage.state in {State.ALLOWED, State.PASSED, State.STALLED}:
            return self._after_allow(passage, link)
        if passage.state is State.GATHERING and frame.camera in passage.sightings and not frame.may_be:
            return Taken(lane.apply(passage, Glimpsed(frame)), frame)
        return self._weigh(passage, link)

    def _began_at_another_gate(self, passage: Passage) -> bool:
        """Whether staff have moved the camera since. Going on would open the first gate by the second one's rules."""
        record, camera = self.lane.effects.record(passage.id), self.lane.cameras[self.frame.camera]
        return (record.gate, record.direction) != (camera.gate, camera.direction)

    def _judged_with(self, passage: Passage) -> tuple[Evidence, Ruling]:
        evidence = passage.evidence.with_frame(self.frame)
        return evidence, self.lane.ruling(passage.model_copy(update={"evidence": evidence}))

    def _weigh(self, passage: Passage, link: Link = Link.NONE) -> Taken:
        """Adds the frame to a passage that is not let through yet."""
        lane, frame = self.lane, self.frame
        for earlier in [*lane.passages.values()]:
            if earlier.id != passage.id and (earlier.grant or earlier.refusal) and frame.shows(earlier.evidence.plate):
                before = earlier.evidence.latest_by_camera.get(frame.camera)
                alike = not (before and plainly_different(frame.analysis, before.analysis))
                passage = lane.apply(passage, Recognised(earlier, alike))
        evidence, ruling = self._judged_with(passage)
        self._learn_the_camera(ruling.verdict)
        wait_until = lane.now + GATHER_FOR if lane.cameras.keys() - evidence.latest_by_camera.keys() else None
        return Taken(lane.apply(passage, Seen(evidence, ruling, wait_until, link is Link.ONE_OFF)), frame)

    def _learn_the_camera(self, verdict: Verdict) -> None:
        frame, health = self.frame, self.lane.health[self.frame.camera]
        if verdict.registration and frame.near and frame.reads and not frame.analysis.unanswered:
            health.note_arrival(verdict.registration, frame.analysis.greyscale, verdict.vehicle is None)
            if frame.has_arrived:
                health.traffic = health.traffic.with_arrival(verdict.registration, frame.analysis)

    def _vouches_for(self, passage: Passage, link: Link) -> bool:
        frame = self.frame
        if link is Link.ONE_OFF and any(each.surely_read for each in passage.evidence.frames):
            return False
        return is_tied_to(passage, frame, link, self._streaming) or needs_no_plate(
            frame, self.lane.contexts(Passage.begun(passage.id, frame))[frame.camera]
        )

    def _after_allow(self, passage: Passage, link: Link) -> Taken:
        """Takes a frame of an allowed passage. It is answered `allow` only if it still shows that vehicle."""
        lane, frame = self.lane, self.frame
        if self._vouches_for(passage, link):
            evidence, ruling = self._judged_with(passage)
            sequel = when_tied(passage, frame, link, ruling.verdict, lane.effects.record(passage.id).alerts)
            if sequel is Sequel.SAME:
                if frame.camera not in passage.sightings:
                    self._learn_the_camera(ruling.verdict)
                return Taken(lane.apply(passage, Seen(evidence, ruling)), frame)
        else:
            sequel = when_not_tied(passage, frame, link, self._streaming)
        # A blocked plate is never put down to a misread of one that was let in.
        if sequel is Sequel.NEXT or (Reason.BLOCKED in (alone := self.alone()).alerts and link is Link.ONE_OFF):
            lane.end(passage)
            return self._weigh(self.new_passage())
        passage = lane.apply(passage, Glimpsed(frame, link is Link.ONE_OFF, shows_part_of(frame, passage)))
        outcome = Outcome.PENDING if self._streaming else Outcome.REVIEW
        return Taken(passage, frame, alone.model_copy(update={"outcome": outcome, "reasons": [Reason.PLATE_UNCERTAIN]}))
