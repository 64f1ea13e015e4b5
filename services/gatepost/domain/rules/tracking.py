"""Rules for whether a frame shows the vehicle of a passage, and for when a passage is over."""

import math
from datetime import datetime, timedelta
from enum import IntEnum

from rapidfuzz.distance import Levenshtein

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.geometry import Box
from gatepost.domain.plate_keys import folded
from gatepost.domain.rules.factors import sure_make
from gatepost.domain.rules.passage import Observation, Passage
from gatepost.domain.rules.site import Camera
from gatepost.domain.rules.votes import OUTVOTING
from gatepost.domain.verdict import Outcome

UNSEEN_FOR = timedelta(seconds=30)
"""How long a decided vehicle may go unseen before its passage ends. Chosen by judgement."""
WAITS_FOR = timedelta(seconds=120)
"""How long a held vehicle is taken to wait at a trigger camera, which says nothing more of it. Chosen by judgement."""
IN_SIGHT_FOR = timedelta(seconds=5)
"""How long after its last frame a vehicle still counts as in view. Chosen by judgement."""
EMPTY_FOR = timedelta(seconds=2)
"""How long a stream's lane must be empty to end a passage.

A shorter spell may be a missed detection or someone walking past. Chosen by judgement.
"""
SAME_SPOT_IOU = 0.35
"""The overlap (IoU) from which two boxes are in the same place. Chosen by judgement."""
OTHER_PAINT = 60
"""The distance between two RGB colours, in levels of 255, beyond which they are different vehicles.

Chosen by judgement.
"""
MAX_MISREAD = 3
"""The most characters by which a doubtful read may differ from the passage's plate. Chosen by judgement."""


class TrackMatch(IntEnum):
    """How strongly a frame is linked to a passage, weakest first."""

    NONE = 0
    SPOT = 1
    """A vehicle like it, in the same place, a moment later."""
    ONE_OFF = 2
    """A sure read that is one character off the passage's plate."""
    PLATE = 3


def plainly_different(one: FrameAnalysis, other: FrameAnalysis) -> bool:
    """Whether two frames show vehicles of clearly different paint or make."""
    colours = [each.vehicle.colour for each in (one, other) if each.vehicle and each.vehicle.colour]
    if len(colours) == 2 and math.dist(*(bytes.fromhex(colour[1:]) for colour in colours)) > OTHER_PAINT:
        return True
    return len({sure_make(one.appearance), sure_make(other.appearance)} - {None}) == 2


def track_match(passage: Passage, observation: Observation) -> TrackMatch:
    """How strongly this observation is linked to the passage."""
    seen, before, plate = observation.analysis, passage.latest.analysis, passage.plate
    place, earlier_place = seen.place, before.place
    if place is None or earlier_place is None:  # A detector is down.
        return TrackMatch.SPOT if place is earlier_place else TrackMatch.NONE
    if observation.near and passage.latest.near and plainly_different(seen, before):
        return TrackMatch.NONE
    if observation.shows(plate):
        return TrackMatch.PLATE
    if plate and not plate.cut and observation.may_be and observation.near and passage.arrived:
        # Only ever to tell vehicles apart: no edit distance leads to a registration.
        distance = min(Levenshtein.distance(folded(plate.text), text) for text in observation.may_be)
        ever_sure = any(each.surely_read for each in passage.observations)
        if observation.surely_read and distance == 1:
            return TrackMatch.ONE_OFF
        if (observation.surely_read and ever_sure) or distance > MAX_MISREAD:
            return TrackMatch.NONE
    spot = place.iou(Box(*(passage.still_at or earlier_place)))
    return (
        TrackMatch.SPOT
        if spot >= SAME_SPOT_IOU and observation.time - passage.last_seen <= IN_SIGHT_FOR
        else TrackMatch.NONE
    )


def outlasts_allow(passage: Passage, observation: Observation, kind: TrackMatch, camera: Camera) -> bool:
    """Whether a frame that does not vouch for an allowed vehicle must now be taken for the next one."""
    if kind is TrackMatch.ONE_OFF:
        return passage.dissents + 1 >= OUTVOTING
    # In a stream, the plate drops out of view as the vehicle drives on.
    return camera.mode == "trigger" or (passage.stopped and observation.time - passage.last_vouched > IN_SIGHT_FOR)


def timed_out(passage: Passage, camera: Camera, now: datetime) -> bool:
    """Whether the vehicle has gone unseen for so long that its passage is over."""
    if passage.outcome is Outcome.PENDING:
        return now - passage.last_seen > IN_SIGHT_FOR
    waiting = camera.mode == "trigger" and passage.outcome is not Outcome.ALLOW
    return now - passage.last_seen > (WAITS_FOR if waiting else UNSEEN_FOR)


def is_at_gate(passage: Passage, camera: Camera, now: datetime) -> bool:
    """Whether the vehicle can be taken to be still in front of the barrier."""
    return not passage.ended and now - passage.last_seen <= (WAITS_FOR if camera.mode == "trigger" else IN_SIGHT_FOR)


def still_parked(passage: Passage, observation: Observation) -> bool:
    """Whether a frame that is about another passage also shows a vehicle where this one stands."""
    seen = observation.analysis
    vehicles = [*seen.others, *([] if observation.surely_read or seen.vehicle is None else [seen.vehicle])]
    spot = Box(*passage.still_at or (0, 0, 0, 0))
    return passage.parked and any(spot.iou(Box(*each.box)) >= SAME_SPOT_IOU for each in vehicles)
