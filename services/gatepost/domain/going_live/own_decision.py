"""Keeps on a record what Gatepost decided by itself, which a guard's answer or correction would overwrite."""

import math
from datetime import datetime

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.records import DecisionRecord, EntryThen
from gatepost.domain.rules.context import Registration
from gatepost.domain.rules.policy import DENYING
from gatepost.domain.verdict import Outcome, Verdict


def _as_it_was(entry: Registration) -> EntryThen:
    designs = sorted({each.permit for each in (entry, *entry.alternatives) if each.permit})
    return EntryThen.model_validate(dict(entry) | {"designs": designs})


def note_own_verdict(
    record: DecisionRecord, verdict: Verdict, seen: FrameAnalysis, entry: Registration | None, now: datetime
) -> None:
    """Notes a verdict of the rules, unless a guard has already acted on the passage."""
    if record.answer or record.corrected_plate:
        return
    denying = [each for each in verdict.reasons if each in DENYING and verdict.outcome is Outcome.DENY]
    record.own_outcome, record.own_reason = verdict.outcome, next(iter(denying or verdict.reasons), None)
    record.own_entry = _as_it_was(entry) if entry else None
    record.dark = seen.dark or seen.greyscale
    record.free_exit = verdict.outcome is Outcome.ALLOW and not verdict.checks
    if verdict.outcome is Outcome.ALLOW:
        end_wait(record, now)
    elif verdict.outcome in {Outcome.REVIEW, Outcome.DENY}:
        record.stopped = record.stopped or now


def end_wait(record: DecisionRecord, now: datetime) -> None:
    """Notes how long a vehicle that was stopped has waited, the first time that it is answered or let in."""
    if record.stopped and record.waited is None:
        record.waited = max(0, math.ceil((now - record.stopped).total_seconds()))
