"""Rules for which passage a frame belongs to."""

import math
from datetime import timedelta
from enum import IntEnum, auto

from rapidfuzz.distance import Levenshtein

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.passages.evidence import SAME_MOMENT, Observation
from gatepost.domain.passages.passage import Passage
from gatepost.domain.passages.tracks import IN_SIGHT_FOR, Track
from gatepost.domain.plate_keys import folded
from gatepost.domain.rules.factors import sure_make
from gatepost.domain.rules.plate import telling_part

OTHER_PAINT = 60
"""The distance between two RGB colours, in levels of 255, beyond which they are other paints. Chosen by judgement."""
MAX_MISREAD = 3
"""The most characters by which a doubtful read may differ from the passage's plate. Chosen by judgement."""
MIN_TELLING_READ = 0.3
"""The probability below which a read is too poor to tell two vehicles apart. Chosen on real clips."""
MAX_WOBBLE_GAP = timedelta(seconds=3)
"""The longest pause after which a read that is one character off may still be a misread. Chosen by judgement."""


class Link(IntEnum):
    """How a frame is tied to a passage, weakest first."""

    NONE = 0
    UNREAD_TRACK = auto()
    """The same track, on which no whole plate has been read."""
    MOMENT = auto()
    """Another camera of the lane saw it at the gate at the same moment."""
    PART = auto()
    """Its plate is partly hidden, and what shows of it fits."""
    TRACK = auto()
    ONE_OFF = auto()
    """A sure read that is one character off the passage's plate."""
    PLATE = auto()


def _other_paint(one: str | None, other: str | None) -> bool:
    return bool(one and other and math.dist(bytes.fromhex(one[1:]), bytes.fromhex(other[1:])) > OTHER_PAINT)


def plainly_different(one: FrameAnalysis, other: FrameAnalysis, last_colour: str | None = None) -> bool:
    """Whether two frames of one camera show other paint or another make. `last_colour` stands for that of `other`."""
    colour, earlier = (each.vehicle.colour if each.vehicle else None for each in (one, other))
    makes = {sure_make(one.appearance), sure_make(other.appearance)} - {None}
    return _other_paint(colour, last_colour or earlier) or len(makes) == 2


def shows_part_of(frame: Observation, passage: Passage) -> bool:
    plate, part = passage.evidence.plate, frame.read and telling_part(frame.read)
    return bool(plate and part and (part in folded(plate.text) or folded(plate.text) in part))


def _distance(frame: Observation, passage: Passage) -> int:
    """By how many characters a frame's read differs from the passage's plate, or 0 if either says too little.

    It only ever tells vehicles apart: no edit distance leads to a registration.
    """
    plate, read = passage.evidence.plate, frame.read
    comparable = frame.near and any(each.near for each in passage.evidence.frames)
    if not (plate and read and comparable) or plate.cut or read.cut or min(plate.score, read.score) < MIN_TELLING_READ:
        return 0
    return min(Levenshtein.distance(folded(plate.text), text) for text in frame.may_be)


def link_between(frame: Observation, track: Track | None, passage: Passage, streaming: bool) -> Link:
    """How a frame is tied to a passage. `track` is the one that its vehicle's place fits, before this frame."""
    evidence, sighting = passage.evidence, passage.sightings.get(frame.camera)
    before = evidence.latest_by_camera.get(frame.camera)
    if frame.analysis.place is None or evidence.latest.analysis.place is None:  # A detector is down.
        return Link.UNREAD_TRACK if frame.analysis.place is evidence.latest.analysis.place else Link.NONE
    if not (track and sighting and sighting.track == track.id and frame.time - track.seen <= IN_SIGHT_FOR):
        track = None
    gap = frame.time - passage.last_seen
    partly_read = gap <= IN_SIGHT_FOR and shows_part_of(frame, passage)
    # Paint and looks change as a vehicle drives by. They count only where another could have taken its place unseen.
    comparable = frame.near and not (streaming and track and track.drives_on_to(frame.analysis.place, frame.time))
    last_colour = track.colour if track else None
    if comparable and before and before.near and plainly_different(frame.analysis, before.analysis, last_colour):
        return Link.PART if partly_read else Link.NONE
    if frame.shows(evidence.plate):
        return Link.PLATE
    distance = _distance(frame, passage)
    if frame.surely_read and distance == 1:
        return Link.ONE_OFF if gap <= MAX_WOBBLE_GAP else Link.NONE
    both_sure = frame.surely_read and any(each.surely_read for each in evidence.frames)
    if (distance and both_sure) or distance > MAX_MISREAD:
        return Link.NONE
    if track and evidence.has_whole_plate:
        return Link.TRACK
    if partly_read:
        return Link.PART
    if sighting is None and frame.near and evidence.latest.near and abs(gap) <= SAME_MOMENT:
        return Link.MOMENT
    return Link.UNREAD_TRACK if track else Link.NONE
