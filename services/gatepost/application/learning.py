"""Chooses the passages that the site learns from."""

from gatepost.application.camera_session import CameraSession
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.plate_keys import folded
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.history import appearance_of, view_of
from gatepost.domain.rules.passage import Passage
from gatepost.domain.verdict import Verdict
from gatepost.storage.appearances import add_appearance


def learn_from(
    camera_session: CameraSession, record: DecisionRecord, passage: Passage, verdict: Verdict, context: PolicyContext
) -> bool:
    """Notes how a vehicle that was just allowed looks. Returns whether its front is wanted as a sample too."""
    seen, entry = passage.latest.analysis, context.registry.get(verdict.registered_plate or "")
    surely_it = entry and _surely_shows(seen, entry)
    if not (entry and surely_it) or passage.was_held or record.other_reads or verdict.alerts or entry.visitor_pass:
        return False
    if context.leaving and context.gate.free_exit:  # Nothing was checked.
        return False
    _remember(camera_session, record, seen, entry)
    return bool(entry.make and entry.model and seen.windshield)


def learn_from_guard(
    camera_session: CameraSession, record: DecisionRecord, passage: Passage, entry: Registration | None
) -> None:
    """Notes how a vehicle looks that was held only because its plate cannot say who it is, and that a guard allowed.

    Without this, one that has no permit and no make would never gain the earlier passages that can admit it.
    """
    reasons, seen = record.verdict.reasons if record.verdict else [], passage.latest.analysis
    confirmed = reasons == [Reason.PLATE_PARTLY_READ] or (
        reasons == [Reason.PLATE_AMBIGUOUS] and record.corrected_plate
    )
    if entry and confirmed and not passage.admitted and _surely_shows(seen, entry) and not entry.visitor_pass:
        _remember(camera_session, record, seen, entry)


def _surely_shows(seen: FrameAnalysis, entry: Registration) -> bool:
    return seen.plate is not None and seen.plate.is_sure and folded(seen.plate.text) == entry.match_key


def _remember(camera_session: CameraSession, record: DecisionRecord, seen: FrameAnalysis, entry: Registration) -> None:
    if appearance := appearance_of(seen):
        view = view_of(entry, record.camera, seen)
        add_appearance(
            camera_session.recorder.transaction, record.id, entry.plate, view, appearance, camera_session.now
        )
