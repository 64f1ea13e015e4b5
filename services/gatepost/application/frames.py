"""Works out what one frame does to a camera's passages."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID

from gatepost.application.camera_session import REMEMBERED_FOR, CameraSession
from gatepost.application.learning import learn_from
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.decision import BarrierState, Decision
from gatepost.domain.messages import DecideRequest, DecideResponse
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.passage import Observation, Passage
from gatepost.domain.rules.policy import held, judge, needs_no_plate, passage_verdict
from gatepost.domain.rules.tracking import (
    EMPTY_FOR,
    TrackMatch,
    outlasts_allow,
    plainly_different,
    still_parked,
    track_match,
)
from gatepost.domain.verdict import Outcome, Verdict

TOO_OLD_SECONDS = 10
"""The age from which a frame says nothing of who is at the gate now. Chosen by judgement."""


class FrameJudge:
    """Matches one frame to a passage, judges that passage, and has the result recorded."""

    def __init__(self, camera_session: CameraSession, frame: DecideRequest) -> None:
        self.camera_session, self.recorder, self.frame = camera_session, camera_session.recorder, frame
        self.time = camera_session.now - timedelta(seconds=frame.age_seconds)
        self.camera_time = None
        with suppress(ValueError, OverflowError):
            stamp = datetime.fromisoformat(frame.camera_time or "")
            self.camera_time = (
                stamp if stamp.tzinfo else stamp.replace(tzinfo=camera_session.context_loader.zone)
            ).astimezone(UTC)

    def decide(self) -> DecideResponse:
        health, analysis = self.camera_session.health, self.frame.analysis
        health.last_contact = self.camera_session.now
        backlog = self.camera_time is not None and health.is_backlog(self.camera_time, self.time)
        if analysis is None:
            return self._no_vehicle(FrameAnalysis())
        repeat = self.camera_time is not None and health.is_repeat(f"{self.camera_time} {self.frame.digest}")
        late = self.time < (health.last_frame or self.time)
        health.note_frame(self.frame.digest, self.time)
        if analysis.is_empty or self.camera_session.takes_for_a_sign(analysis):
            if not (backlog or repeat or late):
                self._lane_is_empty()
            return self._no_vehicle(analysis)
        observation = Observation.of(self.frame, analysis, self.camera_session.camera, self.time)
        key, kind = self._owner(observation)
        in_front = key is not None and key == next(iter(self.camera_session.open_passages))
        if backlog or (repeat and not in_front):
            return self._apart(observation, replayed=True)
        if (late and not in_front) or self.frame.age_seconds > TOO_OLD_SECONDS:
            return self._overtaken(observation)
        health.empty_since = None
        response = self._continue(key, kind, observation) if key else self._begin(observation)
        self._see_to_the_others(UUID(response.decision.id), observation)
        return response

    def _reply(self, record: DecisionRecord, verdict: Verdict, news: bool = False) -> DecideResponse:
        return DecideResponse(
            decision=record.as_decision(verdict), wants_picture=news, mode=self.camera_session.camera.mode
        )

    def _no_vehicle(self, analysis: FrameAnalysis) -> DecideResponse:
        decision = Decision(
            outcome=Outcome.NONE,
            reasons=[Reason.NO_VEHICLE],
            models=analysis.models,
            camera=self.recorder.name,
            gate=self.camera_session.camera.gate,
            direction=self.camera_session.camera.direction,
            time=self.camera_session.now,
            camera_time=self.camera_time,
        )
        return DecideResponse(decision=decision, mode=self.camera_session.camera.mode)

    def _lane_is_empty(self) -> None:
        """Ends the open passages: at once for a trigger camera, and for a stream once the lane has stayed empty."""
        since = self.camera_session.health.empty_since = self.camera_session.health.empty_since or self.time
        if self.camera_session.camera.mode == "trigger" or self.time - since >= EMPTY_FOR:
            for key in self.camera_session.open_passages:
                self.camera_session.end(key)

    def _owner(self, observation: Observation) -> tuple[UUID | None, TrackMatch]:
        """Returns the open passage that this observation matches best, and how well it matches."""
        track_matches = [
            (key, track_match(passage, observation)) for key, passage in self.camera_session.open_passages.items()
        ]
        key, kind = max(track_matches, key=lambda item: item[1], default=(None, TrackMatch.NONE))
        return (key if kind else None), kind

    def _overtaken(self, observation: Observation) -> DecideResponse:
        """Answers a late frame. Newer frames show another vehicle or none, so it changes nothing at the gate."""
        for key, passage in self.camera_session.passages.items():
            if track_match(passage, observation) is TrackMatch.PLATE:
                record = self.recorder.record(key)
                recorded = record.as_decision()
                if recorded.outcome is not Outcome.ALLOW or self._alone(observation).outcome is Outcome.ALLOW:
                    return DecideResponse(decision=recorded, mode=self.camera_session.camera.mode)
        return self._apart(observation, replayed=False)

    def _alone(self, observation: Observation) -> Verdict:
        """Judges an observation by itself, without the other frames of its passage."""
        passage = Passage.begun(observation)
        passage.add(observation)
        return judge(passage.evidence(), replace(self.camera_session.policy_context(passage), admitted=True))

    def _apart(self, observation: Observation, replayed: bool) -> DecideResponse:
        """Records an observation as a decision of its own, which opens nothing."""
        record, verdict = self.recorder.new_record(self.camera_time), self._alone(observation)
        if replayed:
            verdict = held(
                verdict, Reason.REPLAYED, Outcome.DENY if verdict.outcome is Outcome.DENY else Outcome.REVIEW
            )
        elif verdict.outcome is Outcome.ALLOW:
            record.barrier = BarrierState.VEHICLE_GONE
        return self._reply(record, verdict, self.recorder.write(record, verdict))

    def _begin(self, observation: Observation) -> DecideResponse:
        record, passage = self.recorder.new_record(self.camera_time), Passage.begun(observation)
        self.camera_session.passages[record.id] = passage
        return self._weigh(record, passage, observation)

    def _continue(self, key: UUID, kind: TrackMatch, observation: Observation) -> DecideResponse:
        record, passage = self.recorder.record(key), self.camera_session.passages[key]
        if kind is TrackMatch.ONE_OFF and observation.read:
            record.other_reads = list(dict.fromkeys([*record.other_reads, observation.read.text]))[:10]
        if passage.outcome is Outcome.ALLOW:
            return self._after_allow(record, passage, kind, observation)
        if passage.by_guard:
            passage.follow(observation)
            passage.add(observation)
            return self._reply(record, held(self._alone(observation), Reason.GUARD_DENIED, Outcome.DENY))
        return self._weigh(record, passage, observation)

    def _weigh(self, record: DecisionRecord, passage: Passage, observation: Observation) -> DecideResponse:
        """Adds an observation to a passage that is not yet allowed, and judges the passage again."""
        passage.follow(observation)
        passage.add(observation)
        self._recall(passage, observation)
        context = self.camera_session.policy_context(passage)
        verdict = passage_verdict(passage, context)
        if verdict.registration and observation.near and not observation.analysis.unanswered:
            self.camera_session.health.note_arrival(
                verdict.registration, observation.analysis.greyscale, verdict.vehicle is None
            )
        passage.appearance_doubted |= observation.near and Reason.MAKE_MODEL_MISMATCH in verdict.reasons
        settled = observation.near and (verdict.outcome is Outcome.ALLOW or passage.stopped)
        if self.camera_session.camera.mode == "stream" and not settled and not observation.analysis.unanswered:
            if passage.outcome is not Outcome.PENDING:
                return DecideResponse(decision=record.as_decision(), mode=self.camera_session.camera.mode)
            verdict = verdict.model_copy(update={"outcome": Outcome.PENDING, "reasons": [Reason.APPROACHING]})
        passage.outcome, sample = verdict.outcome, False
        passage.was_held |= verdict.outcome in {Outcome.REVIEW, Outcome.DENY} or passage.appearance_doubted
        if verdict.outcome is Outcome.ALLOW:
            passage.last_vouched = observation.time
            sample = not passage.opened and learn_from(self.camera_session, record, passage, verdict, context)
            self.recorder.let_through(record, passage, verdict.known_as, context)
        return self._reply(record, verdict, self.recorder.write(record, verdict)).model_copy(
            update={"wants_sample": sample}
        )

    def _recall(self, passage: Passage, observation: Observation) -> None:
        """Carries over a plate's recent passages, so that it gets no second pulse and no way round a guard's deny."""
        for earlier in self.camera_session.passages.values():
            recent = not earlier.ended or observation.time - earlier.last_seen <= REMEMBERED_FOR
            denied = earlier.by_guard and earlier.outcome is Outcome.DENY
            if earlier is not passage and (earlier.opened or denied) and recent and observation.shows(earlier.plate):
                alike = not plainly_different(observation.analysis, earlier.latest.analysis)
                passage.opened |= earlier.opened
                passage.admitted |= earlier.admitted and alike
                passage.turned_away |= denied

    def _after_allow(
        self, record: DecisionRecord, passage: Passage, kind: TrackMatch, observation: Observation
    ) -> DecideResponse:
        """Answers a frame of an allowed passage. It is `allow` only if the frame still shows this vehicle."""
        if kind is TrackMatch.PLATE or (
            kind is TrackMatch.SPOT and needs_no_plate(observation, self.camera_session.policy_context(passage))
        ):
            trial = passage.model_copy()
            trial.add(observation)
            verdict = passage_verdict(trial, self.camera_session.policy_context(trial))
            if passage.by_guard:
                verdict = verdict.model_copy(update={"outcome": Outcome.ALLOW})
            if verdict.outcome is Outcome.ALLOW:
                passage.follow(observation)
                passage.observations, passage.last_vouched, passage.dissents = trial.observations, observation.time, 0
                return self._reply(record, verdict)
            if verdict.reasons != [Reason.PLATE_UNCERTAIN]:
                # Blocked meanwhile, say, or a model has gone silent: that needs a record of its own.
                passage.ended = True
                return self._begin(observation)
        elif outlasts_allow(passage, observation, kind, self.camera_session.camera) or observation.analysis.unanswered:
            return self._begin(observation)
        passage.follow(observation)
        passage.dissents += kind is TrackMatch.ONE_OFF
        outcome = Outcome.PENDING if self.camera_session.camera.mode == "stream" else Outcome.REVIEW
        doubted = self._alone(observation).model_copy(update={"outcome": outcome, "reasons": [Reason.PLATE_UNCERTAIN]})
        return self._reply(record, doubted)

    def _see_to_the_others(self, owner: UUID, observation: Observation) -> None:
        """Ends the other passages when a sure plate shows that their vehicles have left, unless they are parked."""
        for key, passage in self.camera_session.open_passages.items():
            if key == owner:
                continue
            if not passage.parked and observation.surely_read:
                self.camera_session.end(key)
            elif still_parked(passage, observation):
                # Just short of this frame, whose own vehicle is the one at the gate.
                passage.last_seen = max(passage.last_seen, observation.time - timedelta(milliseconds=1))
