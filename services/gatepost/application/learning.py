"""Chooses the passages that the site learns from."""

from datetime import datetime

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.passages.events import Learn
from gatepost.domain.passages.evidence import Observation
from gatepost.domain.passages.passage import Passage
from gatepost.domain.plate_keys import folded
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.history import appearance_of, view_of
from gatepost.storage.appearances import add_appearance
from gatepost.storage.database import Transaction


def learn_from(
    transaction: Transaction,
    record: DecisionRecord,
    passage: Passage,
    effect: Learn,
    context: PolicyContext,
    now: datetime,
) -> set[str]:
    """Notes how a vehicle that was just allowed looks. Returns the digests of the frames that are wanted as samples."""
    verdict = effect.verdict
    entry = context.registry.get(verdict.registered_plate or "")
    doubted = passage.was_held or passage.doubted_by or record.other_reads or verdict.alerts
    unchecked = record.direction == "exit" and context.gate.free_exit
    if entry is None or verdict.visitor_pass or doubted or unchecked:
        return set()
    latest = passage.evidence.latest_by_camera
    frames = [latest[camera] for camera in effect.cameras if _surely_shows(latest[camera].analysis, entry)]
    for frame in frames:
        if frame.camera == record.camera:
            _remember(transaction, record, frame, entry, now)
    # Every gate reads what is learned of a model.
    teaches_its_model = entry.make and entry.model and not context.gate.shadow
    return {frame.digest for frame in frames if teaches_its_model and frame.analysis.windshield}


def learn_from_guard(
    transaction: Transaction, record: DecisionRecord, passage: Passage, entry: Registration | None, now: datetime
) -> None:
    """Notes how a vehicle looks that was held only because its plate cannot say who it is, and that a guard allowed.

    Without this, one that has no permit and no make would never gain the earlier passages that can admit it.
    """
    reasons, frame = record.verdict.reasons if record.verdict else [], passage.evidence.latest
    confirmed = reasons in ([Reason.PLATE_PARTLY_READ], [Reason.PLATE_CORRECTED])
    first_time = not passage.is_admitted and not passage.lost_pulses
    if entry and confirmed and first_time and _surely_shows(frame.analysis, entry) and not entry.visitor_pass:
        _remember(transaction, record, frame, entry, now)


def _surely_shows(seen: FrameAnalysis, entry: Registration) -> bool:
    return seen.plate is not None and seen.plate.is_sure and folded(seen.plate.text) == entry.match_key


def _remember(
    transaction: Transaction, record: DecisionRecord, frame: Observation, entry: Registration, now: datetime
) -> None:
    if appearance := appearance_of(frame.analysis):
        view = view_of(entry, frame.camera, frame.analysis)
        add_appearance(transaction, record.id, entry.plate, view, appearance, now)
