"""Use cases for the reviews that guards answer."""

from dataclasses import replace
from datetime import timedelta
from uuid import UUID

from gatepost.application.camera_session import open_camera_session
from gatepost.application.decisions import search_decisions
from gatepost.application.learning import learn_from_guard
from gatepost.application.site import Site
from gatepost.application.webhooks import announce
from gatepost.domain.decision import Answer, BarrierState, Decision
from gatepost.domain.plate_keys import match_key
from gatepost.domain.plates import AboutPlate
from gatepost.domain.search import Search
from gatepost.domain.spellings import stored_as
from gatepost.domain.verdict import Outcome
from gatepost.platform.errors import Conflict
from gatepost.storage.audit import audit
from gatepost.storage.decisions import claim_unanswered_reviews, get_record, update_record
from gatepost.storage.presence import correct_presence
from gatepost.storage.samples import touch_plate_crop, unlearn

UNANSWERED_AFTER = timedelta(seconds=30)
"""How long a review waits for a guard before webhooks hear of it. Chosen by judgement."""
MAX_REPORTED_AGE = timedelta(hours=1)
"""The age beyond which an unanswered review is no longer reported. Chosen by judgement."""
MAX_WAITING_AGE = timedelta(hours=12)
"""The age beyond which a review is no longer listed as waiting. Chosen by judgement."""
MAX_WAITING = 50
"""How many waiting reviews are listed. Chosen by judgement."""


def list_waiting_reviews(site: Site) -> list[Decision]:
    """Returns the recent decisions that wait for a guard, newest first."""
    return search_decisions(site, Search(outcome=Outcome.REVIEW, since=site.clock() - MAX_WAITING_AGE), MAX_WAITING)


def answer_decision(site: Site, decision: UUID, outcome: Outcome, note: str, by: str) -> Decision:
    """Records a guard's answer, if it is the first. An allow opens the barrier only while the vehicle is there."""
    now = site.clock()
    with site.transaction() as transaction:
        camera = get_record(transaction, decision).camera
        with open_camera_session(transaction, site.context_loader, camera, now) as camera_session:
            # Read again, since it may have changed while we waited for the camera's lock.
            record = camera_session.recorder.record(decision)
            if record.answer:
                raise Conflict(f"{record.answer.by} has already answered {record.outcome}.")
            if record.outcome is Outcome.ALLOW:
                raise Conflict("This vehicle has already been allowed.")
            record.answer = Answer(by=by, time=now, overruled=record.outcome, note=note)
            record.outcome, passage = outcome, camera_session.passages.get(decision)
            if outcome is Outcome.ALLOW:
                if passage and camera_session.at_gate(decision):
                    passage.opened, passage.last_vouched = False, now
                    plate = record.corrected_plate or (record.verdict.known_as if record.verdict else None)
                    context = camera_session.policy_context(passage)
                    learn_from_guard(camera_session, record, passage, context.registry.get(plate or ""))
                    camera_session.recorder.let_through(record, passage, plate, context)
                else:
                    record.barrier = BarrierState.VEHICLE_GONE
                touch_plate_crop(transaction, decision, now)
            if passage:
                passage.outcome, passage.by_guard = outcome, True
            announce(transaction, "decision.made", record, now)
            audit(transaction, by, f"decision.{outcome}", str(decision), note)
    site.pulse_queued.set()
    return record.as_decision()


def correct_plate(site: Site, decision: UUID, plate: str, by: str) -> Decision:
    """Records the plate that a guard saw. The camera's read stays as it was."""
    with site.transaction() as transaction:
        record = get_record(transaction, decision)
        key = stored_as(plate, site.context_loader.governing_entries(transaction, [match_key(plate)], site.clock()))
        corrected = replace(record, corrected_plate=key, typed_corrected_plate=plate)
        update_record(transaction, record, corrected)
        if key != record.registration:
            unlearn(transaction, decision)
        touch_plate_crop(transaction, decision, site.clock())
        correct_presence(transaction, decision, AboutPlate(plate=key, typed_plate=plate))
        audit(transaction, by, "decision.plate_corrected", str(decision), key)
        return corrected.as_decision()


def report_unanswered(site: Site) -> None:
    """Tells webhooks of each review that nobody has answered, once, whichever replica gets there first."""
    now = site.clock()
    with site.transaction() as transaction:
        for record in claim_unanswered_reviews(transaction, now - MAX_REPORTED_AGE, now - UNANSWERED_AFTER):
            announce(transaction, "review.unanswered", record, now)
