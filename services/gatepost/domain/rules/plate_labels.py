"""Which passages tell what their plate truly says, so that the plate reader may learn from them."""

from datetime import date
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from gatepost.domain.analysis import SURE
from gatepost.domain.plate_keys import folded, match_key
from gatepost.domain.records import DecisionRecord
from gatepost.domain.verdict import FACTORS, Outcome, Result


class PlateLabel(NamedTuple):
    """The true text of a passage's plate."""

    decision: UUID
    text: str
    """The text as the reader should give it, folded."""
    day: date
    corrected: bool
    score: float
    """The probability that the read at the gate gave this text, or 0 if it preferred another."""


def _admitted_as(record: DecisionRecord) -> str | None:
    """The registration that a vehicle was admitted as, if more than a doubtful read says that it was that vehicle."""
    verdict = record.verdict
    if not (verdict and verdict.plate and verdict.registration) or record.outcome is not Outcome.ALLOW:
        return None
    if verdict.checks.get("plate") is not Result.PASSED or verdict.alerts or record.other_reads:
        return None
    if verdict.plate.score >= SURE and folded(verdict.plate.text) == folded(verdict.registration):
        return verdict.registration
    # A stranger one character off may get in on a doubtful read, and a guard may let in the wrong-looking car.
    others = {verdict.checks.get(name) for name in FACTORS if name != "plate"}
    return verdict.registration if Result.FAILED not in others and (record.answer or Result.PASSED in others) else None


def plate_label(record: DecisionRecord, zone: ZoneInfo) -> PlateLabel | None:
    """A guard's latest correction, or else the plate under which a vehicle was safely admitted."""
    read, plate = record.verdict.plate if record.verdict else None, record.corrected_plate or _admitted_as(record)
    if read is None or read.cut or not plate or not match_key(plate):
        return None
    text = match_key(plate)
    score = read.score if folded(read.text) == text else 0
    return PlateLabel(record.id, text, record.time.astimezone(zone).date(), bool(record.corrected_plate), score)
