"""Rebuilds a passage from its record, so that a guard can answer or correct a vehicle that is long gone."""

from gatepost.domain.analysis import Appearance, FrameAnalysis, PlateRead
from gatepost.domain.passages.evidence import Evidence, Observation
from gatepost.domain.passages.passage import Grant, Passage, State
from gatepost.domain.records import DecisionRecord
from gatepost.domain.verdict import Verdict


def recalled(record: DecisionRecord, verdict: Verdict) -> Passage:
    """The record keeps what was seen, but not the other texts that the plate may be, nor the vehicle's features."""
    plate = PlateRead(**dict(verdict.plate)) if verdict.plate else None
    analysis = FrameAnalysis(
        vehicle=verdict.vehicle,
        plate=plate,
        windshield=verdict.windshield,
        stickers=verdict.stickers,
        permits=[verdict.permit] if verdict.permit else [],
        appearance=Appearance(candidates=[verdict.make_model]) if verdict.make_model else None,
        models=verdict.models,
        width=verdict.width,
        greyscale=verdict.vehicle is not None and verdict.vehicle.colour is None,
    )
    frame = Observation(
        camera=record.camera, analysis=analysis, reads=[plate] if plate else [], digest="", time=record.time
    )
    counted = record.tally is not None
    return Passage.begun(record.id, frame).model_copy(
        update={
            "state": State.PASSED if counted else State.LEFT,
            "evidence": Evidence(frames=[frame], correction=record.corrected_plate),
            "grant": Grant(decision=record.id, plate=record.known_as) if counted else None,
        }
    )
