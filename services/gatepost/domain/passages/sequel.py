"""What a frame shows after a vehicle has been allowed: the same vehicle, the next one, or too little to say."""

from collections.abc import Collection
from enum import Enum, auto

from gatepost.domain.passages.evidence import Observation
from gatepost.domain.passages.matching import Link, shows_part_of
from gatepost.domain.passages.passage import Passage, State
from gatepost.domain.passages.tracks import PARKED_AFTER, Motion
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.policy import refuses
from gatepost.domain.rules.votes import OUTVOTING
from gatepost.domain.verdict import Outcome, Verdict


class Sequel(Enum):
    """How a frame follows on from an allowed passage."""

    SAME = auto()
    UNCLEAR = auto()
    NEXT = auto()
    """It needs a decision of its own."""


def is_tied_to(passage: Passage, frame: Observation, link: Link, streaming: bool) -> bool:
    """Whether a plate, this camera's or another's, shows that the frame is of the allowed vehicle."""
    read_at_last = passage.waved_through and streaming and link is Link.UNREAD_TRACK and bool(frame.may_be)
    return link is Link.PLATE or read_at_last or passage.evidence.is_backed(frame)


def when_tied(passage: Passage, frame: Observation, link: Link, verdict: Verdict, alerts: Collection[Reason]) -> Sequel:
    """`verdict` is on the evidence with this frame, and `alerts` are those on record."""
    if passage.waved_through:
        blocked_since = link is Link.PLATE and Reason.BLOCKED in verdict.alerts and Reason.BLOCKED not in alerts
        return Sequel.NEXT if blocked_since else Sequel.SAME
    if verdict.outcome is Outcome.ALLOW or passage.state is State.STALLED:
        return Sequel.SAME
    if refuses(verdict.reasons) or verdict.alerts or frame.analysis.unanswered:
        return Sequel.NEXT
    # A vehicle looks like none of its arrivals as it drives by.
    drives_by = frame.motion is not Motion.STANDING and frame.camera in passage.sightings
    return Sequel.UNCLEAR if drives_by or verdict.reasons == [Reason.PLATE_UNCERTAIN] else Sequel.NEXT


def when_not_tied(passage: Passage, frame: Observation, link: Link, streaming: bool) -> Sequel:
    if link is Link.ONE_OFF:
        is_next = passage.dissents + 1 >= OUTVOTING
    else:  # In a stream, the plate drops out of view as the vehicle drives on.
        stays = frame.motion is Motion.STANDING and frame.time - passage.last_vouched > PARKED_AFTER
        is_next = not streaming or (stays and not shows_part_of(frame, passage))
    return Sequel.NEXT if is_next or frame.analysis.unanswered else Sequel.UNCLEAR
