"""Chooses the passages that the site learns from."""

from collections.abc import Collection, Mapping
from datetime import datetime

from gatepost.application.history import Remembering
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.passages.passage import Passage
from gatepost.domain.plate_keys import folded
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.storage.database import Transaction

NOT_AT_THE_GATE = {Reason.REPLAYED, Reason.WRONG_WAY, Reason.OUT_OF_PLACE, Reason.MODEL_UNAVAILABLE}
"""The reasons that say that a frame may not show the vehicle as the camera's others do."""


def learn_from(
    transaction: Transaction,
    record: DecisionRecord,
    passage: Passage,
    verdict: Verdict,
    contexts: Mapping[str, PolicyContext],
    now: datetime,
) -> set[str]:
    """Notes what these contexts' cameras saw of a registered vehicle, and trusts that if the rules allowed it.

    Returns the digests of the frames that are wanted as samples of its model.
    """
    if verdict.visitor_pass or NOT_AT_THE_GATE.intersection(verdict.reasons):
        return set()
    trusted = verdict.outcome is Outcome.ALLOW and not (passage.doubted_by or record.other_reads or verdict.alerts)
    samples = set()
    for camera, context in contexts.items():
        entry, frames = context.registry.get(verdict.registered_plate or ""), passage.evidence.vouched(camera)
        if entry is None or context.is_free_exit or not frames:
            continue
        remembering = Remembering(transaction, record.id, camera, entry, context, now)
        if remembering.looks(passage.evidence.merged(camera), trusted):
            remembering.permit([each.analysis for each in frames])
        # Every gate reads what is learned of a model.
        teaches_its_model = trusted and entry.make and entry.model and not (passage.was_held or context.gate.shadow)
        if teaches_its_model and frames[-1].analysis.windshield and _surely_shows(frames[-1].analysis, entry):
            samples.add(frames[-1].digest)
    return samples


def needs_only_a_name(reasons: Collection[Reason]) -> bool:
    """Whether a vehicle was held only because its plate cannot say who it is, which a guard's allow settles.

    Without this, one that has no permit and no make would never gain the earlier passages that can admit it.
    """
    return {*reasons} in ({Reason.PLATE_PARTLY_READ}, {Reason.PLATE_CORRECTED})


def _surely_shows(seen: FrameAnalysis, entry: Registration) -> bool:
    return seen.plate is not None and seen.plate.is_sure and folded(seen.plate.text) == entry.match_key
