"""Use cases for the reviews that guards answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from gatepost.application.announcements import announce
from gatepost.application.decisions import search_decisions
from gatepost.application.history import learn_from_allow, learn_from_deny
from gatepost.application.lanes import LaneSession, open_lane
from gatepost.application.learning import needs_only_a_name
from gatepost.application.site import Site
from gatepost.domain.access import Gates
from gatepost.domain.decision import Answer, BarrierState, Decision
from gatepost.domain.going_live.own_decision import end_wait
from gatepost.domain.passages.events import Answered, JudgedAgain
from gatepost.domain.passages.evidence import Evidence
from gatepost.domain.passages.passage import Passage
from gatepost.domain.passages.rulings import as_pictured
from gatepost.domain.passages.whereabouts import WAITS_FOR, has_been_replaced, is_at_gate
from gatepost.domain.plate_keys import match_key
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.answers import objection_to
from gatepost.domain.rules.site import Camera, lane_of
from gatepost.domain.search import Search
from gatepost.domain.spellings import stored_as
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.platform.errors import Conflict
from gatepost.storage.audit import audit
from gatepost.storage.decisions import claim_unanswered_reviews, get_record
from gatepost.storage.passages import stored_passages
from gatepost.storage.samples import touch_plate_crop, unlearn
from gatepost.storage.site_settings import all_settings

UNANSWERED_AFTER = timedelta(seconds=30)
"""How long a review waits for a guard before webhooks hear of it. Chosen by judgement."""
MAX_REPORTED_AGE = timedelta(hours=1)
"""The age beyond which an unanswered review is no longer reported. Chosen by judgement."""
MAX_WAITING_AGE = timedelta(hours=12)
"""The age beyond which a review is no longer listed as waiting. Chosen by judgement."""
MAX_WAITING = 50
"""How many waiting reviews are listed. Chosen by judgement."""


def list_waiting_reviews(site: Site, gates: Gates = None) -> list[Decision]:
    """Returns the recent decisions that wait for a guard, newest first. A vehicle whose pulse has just failed does."""
    now = site.clock()
    held = search_decisions(site, Search(gates=gates, outcome=Outcome.REVIEW, since=now - MAX_WAITING_AGE), MAX_WAITING)
    allowed = search_decisions(site, Search(gates=gates, outcome=Outcome.ALLOW, since=now - WAITS_FOR), MAX_WAITING)
    stuck = [each for each in allowed if each.barrier is BarrierState.FAILED]
    return sorted(held + stuck, key=lambda each: each.time, reverse=True)[:MAX_WAITING]


def is_in_view(site: Site, decision: UUID) -> bool:
    """Returns whether a camera still shows this vehicle at the gate, so that an allow would open the barrier."""
    with site.transaction() as transaction:
        camera, cameras = get_record(transaction, decision).camera, all_settings(transaction, Camera)
        lane = lane_of(camera, cameras) if camera in cameras else {}
        passages = {key: each.within(lane) for key, each in stored_passages(transaction, list(lane)).items()}
    return decision in passages and is_at_gate(passages[decision], passages.values(), lane, site.clock())


@contextmanager
def _open_decision(site: Site, decision: UUID) -> Iterator[tuple[LaneSession, DecisionRecord, Passage, Verdict]]:
    """Locks a decision's lane, and yields that with the record, its passage and its verdict."""
    with site.transaction() as transaction:
        before = get_record(transaction, decision)
        with open_lane(site, transaction, before.camera, before) as lane:
            record = lane.effects.record(decision)  # Read again, since it may have changed while we waited.
            verdict = record.verdict or Verdict(outcome=record.outcome)
            yield lane, record, lane.passage_of(record), verdict


def answer_decision(
    site: Site,
    decision: UUID,
    outcome: Outcome,
    note: str,
    by: str,
    version: int | None = None,
    still_there: bool = False,
) -> Decision:
    """Records a guard's answer to the version that the guard saw.

    An allow opens the barrier if a camera shows that the vehicle is there, or the guard says it is `still_there`.
    """
    with _open_decision(site, decision) as (lane, record, passage, recorded):
        fresh = as_pictured(recorded, lane.ruling(passage).verdict)
        new_pass = fresh.outcome is Outcome.ALLOW and fresh.visitor_pass not in {None, recorded.visitor_pass}
        if objection := objection_to(record, outcome, version, still_there or new_pass):
            raise Conflict(objection)
        blocked_since = outcome is Outcome.ALLOW and Reason.BLOCKED in {*fresh.alerts} - {*recorded.alerts}
        if blocked_since:
            lane.apply(passage, JudgedAgain(passage.evidence, fresh, record.outcome, record.answer is not None))
        else:
            # The record keeps why the vehicle was held, unless it is now known under another plate or by a pass.
            verdict = fresh if new_pass or fresh.registered_plate not in {None, recorded.registered_plate} else recorded
            _answer(
                lane, passage, Answered(outcome, verdict, _is_there(lane, passage, still_there), lane.now), note, by
            )
    if blocked_since:
        raise Conflict("This plate has been blocked since you saw it. Look at it again.")
    site.pulse_queued.set()
    return record.as_decision()


def _is_there(lane: LaneSession, passage: Passage, confirmed: bool) -> bool:
    where = passage, lane.passages.values(), lane.cameras, lane.now
    return is_at_gate(*where) or (confirmed and not has_been_replaced(*where))


def _answer(lane: LaneSession, passage: Passage, event: Answered, note: str, by: str) -> None:
    record = lane.effects.record(passage.id)
    if event.outcome is Outcome.ALLOW:
        touch_plate_crop(lane.transaction, record.id, lane.now)
        learn_from_allow(lane.transaction, record.id, record.gate, needs_only_a_name(event.verdict.reasons), by)
    else:
        learn_from_deny(lane.transaction, record.id, event.verdict)
    overruled = record.answer.overruled if record.answer else record.outcome
    record.answer = Answer(by=by, time=lane.now, overruled=overruled, note=note, outcome=event.outcome)
    end_wait(record, lane.now)
    lane.apply(passage, event)
    audit(lane.transaction, by, f"decision.{event.outcome}", str(record.id), note=note, decision=record.id)


def correct_plate(site: Site, decision: UUID, plate: str, by: str) -> Decision:
    """Records the plate that a guard saw, and judges the passage again as that plate. The camera's read stays."""
    with _open_decision(site, decision) as (lane, record, passage, recorded):
        transaction, now = lane.transaction, lane.now
        key = stored_as(plate, site.context_loader.governing_entries(transaction, [match_key(plate)], now))
        if key != record.registration:
            unlearn(transaction, decision)
        touch_plate_crop(transaction, decision, now)
        record.corrected_plate, record.typed_corrected_plate = key, plate
        evidence = Evidence(frames=passage.evidence.frames, correction=key)
        long_gone = now - passage.last_seen > WAITS_FOR
        ruling = lane.ruling(passage.model_copy(update={"evidence": evidence}), record.time if long_gone else None)
        verdict = as_pictured(recorded, ruling.verdict)
        lane.apply(passage, JudgedAgain(evidence, verdict, record.outcome, record.answer is not None))
        audit(transaction, by, "decision.plate_corrected", str(decision), key, plate=key, decision=decision)
    return record.as_decision()


def report_unanswered(site: Site) -> None:
    """Tells webhooks of each review that nobody has answered, once, whichever replica gets there first."""
    now = site.clock()
    with site.transaction() as transaction:
        for record in claim_unanswered_reviews(transaction, now - MAX_REPORTED_AGE, now - UNANSWERED_AFTER):
            announce(transaction, "review.unanswered", record, now)
