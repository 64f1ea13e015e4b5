"""What one frame does to a camera's passages."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID

from gatepost.decision.learning import learn_from
from gatepost.decision.post import REMEMBERED_FOR, Post
from gatepost.decision.rules.passage import Glimpse, Passage
from gatepost.decision.rules.policy import held, judge, needs_no_plate, passage_verdict
from gatepost.decision.rules.tracking import EMPTY_FOR, Tie, outlasts_allow, plainly_different, still_parked, tie
from gatepost.decision.store.decisions import as_decision
from gatepost.decision.store.tables import DecisionRow
from gatepost.reasons import Reason
from gatepost.sighting import BarrierState, Decision, Frame, Outcome, Ruling, Sighting, Verdict

TOO_OLD_SECONDS = 10
"""A frame that took longer than this to upload and judge says nothing of who is at the gate now."""


class FrameJudge:
    def __init__(self, post: Post, frame: Frame) -> None:
        self.post, self.ledger, self.frame = post, post.ledger, frame
        self.time = post.now - timedelta(seconds=frame.age_seconds)
        self.camera_time = None
        with suppress(ValueError, OverflowError):
            stamp = datetime.fromisoformat(frame.camera_time or "")
            self.camera_time = (stamp if stamp.tzinfo else stamp.replace(tzinfo=post.finder.zone)).astimezone(UTC)

    def ruling(self) -> Ruling:
        health, sighting = self.post.health, self.frame.sighting
        health.last_contact = self.post.now
        backlog = self.camera_time is not None and health.is_backlog(self.camera_time, self.time)
        if sighting is None:
            return self._no_vehicle(Sighting())
        repeat = self.camera_time is not None and health.is_repeat(f"{self.camera_time} {self.frame.digest}")
        late = self.time < (health.last_frame or self.time)
        health.note_frame(self.frame.digest, self.time)
        if sighting.vehicle is None and not sighting.unanswered:
            if not (backlog or repeat or late):
                self._lane_is_empty()
            return self._no_vehicle(sighting)
        glimpse = Glimpse.of(self.frame, sighting, self.post.camera, self.time)
        key, kind = self._owner(glimpse)
        in_front = key is not None and key == next(iter(self.post.open_passages))
        if backlog or (repeat and not in_front):
            return self._apart(glimpse, replayed=True)
        if (late and not in_front) or self.frame.age_seconds > TOO_OLD_SECONDS:
            return self._overtaken(glimpse)
        health.empty_since = None
        ruling = self._continue(key, kind, glimpse) if key else self._begin(glimpse)
        self._see_to_the_others(UUID(ruling.decision.id), glimpse)
        return ruling

    def _reply(self, row: DecisionRow, verdict: Verdict, news: bool = False) -> Ruling:
        return Ruling(decision=as_decision(row, verdict), wants_picture=news, mode=self.post.camera.mode)

    def _no_vehicle(self, sighting: Sighting) -> Ruling:
        decision = Decision(
            outcome=Outcome.NONE,
            reasons=[Reason.NO_VEHICLE],
            models=sighting.models,
            camera=self.ledger.name,
            gate=self.post.camera.gate,
            direction=self.post.camera.direction,
            time=self.post.now,
            camera_time=self.camera_time,
        )
        return Ruling(decision=decision, mode=self.post.camera.mode)

    def _lane_is_empty(self) -> None:
        since = self.post.health.empty_since = self.post.health.empty_since or self.time
        if self.post.camera.mode == "trigger" or self.time - since >= EMPTY_FOR:
            for key in self.post.open_passages:
                self.post.end(key)

    def _owner(self, glimpse: Glimpse) -> tuple[UUID | None, Tie]:
        ties = [(key, tie(passage, glimpse)) for key, passage in self.post.open_passages.items()]
        key, kind = max(ties, key=lambda item: item[1], default=(None, Tie.NONE))
        return (key if kind else None), kind

    def _overtaken(self, glimpse: Glimpse) -> Ruling:
        """Newer frames show another vehicle or none, so this one changes nothing at the gate."""
        for key, passage in self.post.passages.items():
            if tie(passage, glimpse) is Tie.PLATE:
                row = self.ledger.row(key)
                recorded = as_decision(row)
                if recorded.outcome is not Outcome.ALLOW or self._alone(glimpse).outcome is Outcome.ALLOW:
                    return Ruling(decision=recorded, mode=self.post.camera.mode)
        return self._apart(glimpse, replayed=False)

    def _alone(self, glimpse: Glimpse) -> Verdict:
        passage = Passage.begun(glimpse)
        passage.add(glimpse)
        return judge(passage.evidence(), replace(self.post.facts(passage), admitted=True))

    def _apart(self, glimpse: Glimpse, replayed: bool) -> Ruling:
        """Recorded on its own, and opens nothing."""
        row, verdict = self.ledger.new_row(self.camera_time), self._alone(glimpse)
        if replayed:
            verdict = held(
                verdict, Reason.REPLAYED, Outcome.DENY if verdict.outcome is Outcome.DENY else Outcome.REVIEW
            )
        elif verdict.outcome is Outcome.ALLOW:
            row.barrier = BarrierState.VEHICLE_GONE
        return self._reply(row, verdict, self.ledger.write(row, verdict))

    def _begin(self, glimpse: Glimpse) -> Ruling:
        row, passage = self.ledger.new_row(self.camera_time), Passage.begun(glimpse)
        self.post.passages[row.id] = passage
        return self._weigh(row, passage, glimpse)

    def _continue(self, key: UUID, kind: Tie, glimpse: Glimpse) -> Ruling:
        row, passage = self.ledger.row(key), self.post.passages[key]
        if kind is Tie.ONE_OFF and glimpse.read:
            row.other_reads = list(dict.fromkeys([*row.other_reads, glimpse.read.text]))[:10]
        if passage.outcome is Outcome.ALLOW:
            return self._after_allow(row, passage, kind, glimpse)
        if passage.by_guard:
            passage.follow(glimpse)
            passage.add(glimpse)
            return self._reply(row, held(self._alone(glimpse), Reason.GUARD_DENIED, Outcome.DENY))
        return self._weigh(row, passage, glimpse)

    def _weigh(self, row: DecisionRow, passage: Passage, glimpse: Glimpse) -> Ruling:
        passage.follow(glimpse)
        passage.add(glimpse)
        self._recall(passage, glimpse)
        facts = self.post.facts(passage)
        verdict = passage_verdict(passage, facts)
        passage.looks_doubted |= glimpse.near and Reason.MAKE_MODEL_MISMATCH in verdict.reasons
        settled = glimpse.near and (verdict.outcome is Outcome.ALLOW or passage.stopped)
        if self.post.camera.mode == "stream" and not settled and not glimpse.sighting.unanswered:
            if passage.outcome is not Outcome.PENDING:
                return Ruling(decision=as_decision(row), mode=self.post.camera.mode)
            verdict = verdict.model_copy(update={"outcome": Outcome.PENDING, "reasons": [Reason.APPROACHING]})
        passage.outcome, sample = verdict.outcome, False
        passage.was_held |= verdict.outcome in {Outcome.REVIEW, Outcome.DENY} or passage.looks_doubted
        if verdict.outcome is Outcome.ALLOW:
            passage.last_vouched = glimpse.time
            sample = not passage.opened and learn_from(self.post, row, passage, verdict, facts)
            self.ledger.let_through(row, passage, verdict.known_as, facts)
        return self._reply(row, verdict, self.ledger.write(row, verdict)).model_copy(update={"wants_sample": sample})

    def _recall(self, passage: Passage, glimpse: Glimpse) -> None:
        """Whatever split its passage, a plate gets no second pulse and no way round a guard's deny."""
        for earlier in self.post.passages.values():
            recent = not earlier.ended or glimpse.time - earlier.last_seen <= REMEMBERED_FOR
            denied = earlier.by_guard and earlier.outcome is Outcome.DENY
            if earlier is not passage and (earlier.opened or denied) and recent and glimpse.shows(earlier.plate):
                alike = not plainly_different(glimpse.sighting, earlier.latest.sighting)
                passage.opened |= earlier.opened
                passage.admitted |= earlier.admitted and alike
                passage.turned_away |= denied

    def _after_allow(self, row: DecisionRow, passage: Passage, kind: Tie, glimpse: Glimpse) -> Ruling:
        """The record stays. A frame is answered `allow` only if it shows that it is still this vehicle."""
        if kind is Tie.PLATE or (kind is Tie.SPOT and needs_no_plate(glimpse, self.post.facts(passage))):
            trial = passage.model_copy()
            trial.add(glimpse)
            verdict = passage_verdict(trial, self.post.facts(trial))
            if passage.by_guard:
                verdict = verdict.model_copy(update={"outcome": Outcome.ALLOW})
            if verdict.outcome is Outcome.ALLOW:
                passage.follow(glimpse)
                passage.glimpses, passage.last_vouched, passage.dissents = trial.glimpses, glimpse.time, 0
                return self._reply(row, verdict)
            if verdict.reasons != [Reason.PLATE_UNCERTAIN]:
                # Blocked meanwhile, say, or a model has gone silent: that needs a record of its own.
                passage.ended = True
                return self._begin(glimpse)
        elif outlasts_allow(passage, glimpse, kind, self.post.camera) or glimpse.sighting.unanswered:
            return self._begin(glimpse)
        passage.follow(glimpse)
        passage.dissents += kind is Tie.ONE_OFF
        outcome = Outcome.PENDING if self.post.camera.mode == "stream" else Outcome.REVIEW
        doubted = self._alone(glimpse).model_copy(update={"outcome": outcome, "reasons": [Reason.PLATE_UNCERTAIN]})
        return self._reply(row, doubted)

    def _see_to_the_others(self, owner: UUID, glimpse: Glimpse) -> None:
        """A vehicle with a sure plate shows that the others have left, unless they are parked."""
        for key, passage in self.post.open_passages.items():
            if key == owner:
                continue
            if not passage.parked and glimpse.surely_read:
                self.post.end(key)
            elif still_parked(passage, glimpse):
                # Just short of this frame, whose own vehicle is the one at the gate.
                passage.last_seen = max(passage.last_seen, glimpse.time - timedelta(milliseconds=1))
