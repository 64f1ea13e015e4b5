"""Whether a frame shows the vehicle of a passage, and when a passage is over."""

import math
from datetime import datetime, timedelta
from enum import IntEnum

from rapidfuzz.distance import Levenshtein

from gatepost.decision.rules.factors import sure_make
from gatepost.decision.rules.passage import Glimpse, Passage
from gatepost.decision.rules.site import Camera
from gatepost.decision.rules.votes import OUTVOTING
from gatepost.geometry import Box
from gatepost.sighting import Outcome, Sighting

UNSEEN_FOR = timedelta(seconds=30)
WAITS_FOR = timedelta(seconds=120)
"""A trigger camera says nothing more of a vehicle that waits for a guard."""
IN_SIGHT_FOR = timedelta(seconds=5)
EMPTY_FOR = timedelta(seconds=2)
"""In a stream, a shorter empty spell is the detector blinking or someone walking past."""
SAME_SPOT_IOU, OTHER_PAINT, MOST_MISREAD = 0.35, 60, 3


class Tie(IntEnum):
    NONE = 0
    SPOT = 1
    """A vehicle like it, in the same place, a moment later."""
    ONE_OFF = 2
    PLATE = 3


def plainly_different(one: Sighting, other: Sighting) -> bool:
    colours = [each.vehicle.colour for each in (one, other) if each.vehicle and each.vehicle.colour]
    if len(colours) == 2 and math.dist(*(bytes.fromhex(colour[1:]) for colour in colours)) > OTHER_PAINT:
        return True
    return len({sure_make(one.looks), sure_make(other.looks)} - {None}) == 2


def tie(passage: Passage, glimpse: Glimpse) -> Tie:
    seen, before, plate, read = glimpse.sighting, passage.latest.sighting, passage.plate, glimpse.read
    if seen.vehicle is None or before.vehicle is None:  # The vehicle detector is down.
        return Tie.SPOT if seen.vehicle is before.vehicle else Tie.NONE
    if glimpse.near and passage.latest.near and plainly_different(seen, before):
        return Tie.NONE
    if glimpse.shows(plate):
        return Tie.PLATE
    if plate and read and glimpse.near and passage.arrived:
        # Only ever to tell vehicles apart: no edit distance leads to a registration.
        distance = min(Levenshtein.distance(plate.text, text) for text in glimpse.may_be)
        ever_sure = any(each.surely_read for each in passage.glimpses)
        if glimpse.surely_read and distance == 1:
            return Tie.ONE_OFF
        if (glimpse.surely_read and ever_sure) or distance > MOST_MISREAD:
            return Tie.NONE
    spot = Box(*seen.vehicle.box).iou(Box(*(passage.still_at or before.vehicle.box)))
    return Tie.SPOT if spot >= SAME_SPOT_IOU and glimpse.time - passage.last_seen <= IN_SIGHT_FOR else Tie.NONE


def outlasts_allow(passage: Passage, glimpse: Glimpse, kind: Tie, camera: Camera) -> bool:
    """Whether a frame that does not vouch for an allowed vehicle must now be taken for the next one."""
    if kind is Tie.ONE_OFF:
        return passage.dissents + 1 >= OUTVOTING
    # In a stream, the plate drops out of view as the vehicle drives on.
    return camera.mode == "trigger" or (passage.stopped and glimpse.time - passage.last_vouched > IN_SIGHT_FOR)


def timed_out(passage: Passage, camera: Camera, now: datetime) -> bool:
    if passage.outcome is Outcome.PENDING:
        return now - passage.last_seen > IN_SIGHT_FOR
    waiting = camera.mode == "trigger" and passage.outcome is not Outcome.ALLOW
    return now - passage.last_seen > (WAITS_FOR if waiting else UNSEEN_FOR)


def is_at_gate(passage: Passage, camera: Camera, now: datetime) -> bool:
    return not passage.ended and now - passage.last_seen <= (WAITS_FOR if camera.mode == "trigger" else IN_SIGHT_FOR)


def still_parked(passage: Passage, glimpse: Glimpse) -> bool:
    """Whether a frame that is about another passage also shows a vehicle where this one stands."""
    seen = glimpse.sighting
    vehicles = [*seen.others, *([] if glimpse.surely_read or seen.vehicle is None else [seen.vehicle])]
    spot = Box(*passage.still_at or (0, 0, 0, 0))
    return passage.parked and any(spot.iou(Box(*each.box)) >= SAME_SPOT_IOU for each in vehicles)
