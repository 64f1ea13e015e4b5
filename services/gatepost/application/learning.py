"""Chooses the passages that the site learns from."""

from gatepost.application.camera_session import CameraSession
from gatepost.domain.names import folded
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.context import PolicyContext
from gatepost.domain.rules.history import appearance_of, view_of
from gatepost.domain.rules.passage import Passage
from gatepost.domain.verdict import Verdict
from gatepost.storage.appearances import add_appearance


def learn_from(
    camera_session: CameraSession, record: DecisionRecord, passage: Passage, verdict: Verdict, context: PolicyContext
) -> bool:
    """Notes how a vehicle that was just allowed looks. Returns whether its front is wanted as a sample too."""
    seen, entry = passage.latest.analysis, context.registry.get(verdict.registration or "")
    surely_it = entry and seen.plate and seen.plate.is_sure and folded(seen.plate.text) == folded(entry.plate)
    if not (entry and surely_it) or passage.was_held or record.other_reads or verdict.alerts or entry.visitor_pass:
        return False
    if context.leaving and context.gate.free_exit:  # Nothing was checked.
        return False
    if appearance := appearance_of(seen):
        add_appearance(
            camera_session.recorder.transaction,
            record.id,
            entry.plate,
            view_of(entry, record.camera, seen),
            appearance,
            camera_session.now,
        )
    return bool(entry.make and entry.model and seen.windshield)
