"""Gives a frame its passage and moves the camera's tracks on. The plate settles what place and motion cannot."""

from collections.abc import Collection
from typing import NamedTuple

from gatepost.domain.passages.evidence import Observation
from gatepost.domain.passages.matching import Link, link_between
from gatepost.domain.passages.passage import Passage, State
from gatepost.domain.passages.tracks import MOVING_LOST_AFTER, Motion, Scene, Track, positions_in
from gatepost.domain.passages.traffic import Place, Traffic
from gatepost.domain.rules.site import Camera

LOWER_EDGE = 0.85
"""The share of a picture's height below which a vehicle is about to leave it. Chosen by judgement."""


class Assignment(NamedTuple):
    """Where a frame belongs."""

    frame: Observation
    """The frame, with its track, its motion and its nearness filled in."""
    scene: Scene
    passage: Passage | None = None
    """None if the frame begins a new one."""
    link: Link = Link.NONE
    duplicate: Passage | None = None
    """A passage without a plate that has turned out to be of the same vehicle."""


def is_near(frame: Observation, camera: Camera) -> bool:
    """In a wide picture a vehicle may never grow large, but at the lower edge it is as near as it will get."""
    analysis, place = frame.analysis, Place.of(frame.analysis)
    if camera.mode == "trigger" or place is None:
        return True
    at_the_edge = place.y * analysis.width >= LOWER_EDGE * analysis.height > 0
    return place.width >= camera.near_width * (0.5 if at_the_edge else 1)


def _link(frame: Observation, track: Track | None, passage: Passage, streaming: bool) -> Link:
    """A vehicle that was let in goes on with its passage if a stream finds it again, or the lane's next camera does."""
    if not passage.is_over:
        return link_between(frame, track, passage, streaming)
    may_go_on = passage.state is State.PASSED and (streaming or frame.camera not in passage.sightings)
    return Link.PLATE if may_go_on and link_between(frame, track, passage, streaming) is Link.PLATE else Link.NONE


def _track_id(passage: Passage, camera: str) -> int | None:
    return passage.sightings[camera].track if camera in passage.sightings else None


def assign(
    frame: Observation, camera: Camera, scene: Scene, traffic: Traffic, passages: Collection[Passage]
) -> Assignment:
    """Assigns a frame that shows a vehicle, or in which the detector did not answer."""
    streaming, view = camera.mode == "stream", traffic.view_of(camera)
    pairs = scene.pair(positions_in(frame.analysis), frame.time, streaming)
    track = pairs.get(0)
    # Seen from behind, a vehicle grows smaller on its way to the barrier.
    near = is_near(frame, camera) or bool(track and track.was_near and view != "front")
    frame = frame.model_copy(update={"near": near})
    links = [(_link(frame, track, each, streaming), each) for each in passages]
    link, best = max(
        links, key=lambda item: (item[0], not item[1].is_over, item[1].last_seen), default=(Link.NONE, None)
    )
    passage = best if link else None
    if frame.analysis.place is None or frame.time < (scene.time or frame.time):
        return Assignment(frame, scene, passage, link)

    owners = [each for each in passages if track and _track_id(each, frame.camera) == track.id]
    duplicate = None
    if track and all(each is not passage for each in owners):
        if passage and owners and not any(each.evidence.has_whole_plate or each.grant for each in owners):
            duplicate = owners[-1]
        elif owners or track.was_near:  # Another vehicle has taken that one's place, and none of its path.
            scene = scene.without(pairs.pop(0))
    own = scene.track(_track_id(passage, frame.camera)) if passage else None
    if own and 0 not in pairs and own not in pairs.values() and frame.time - own.seen <= MOVING_LOST_AFTER:
        pairs[0] = own
    scene = scene.advanced(frame.analysis, pairs, frame.time, streaming, near)

    track = scene.tracks[0]
    motion = (track.motion(view) if track.is_real else Motion.UNKNOWN) if streaming else Motion.STANDING
    drove_up = streaming and track.last_shift is not None
    out_of_place = not drove_up and traffic.is_out_of_place(frame.analysis, camera)
    faces_away = not streaming and view is not None and frame.analysis.facing not in {None, view}
    frame = frame.model_copy(
        update={"track": track.id, "motion": motion, "out_of_place": out_of_place, "faces_away": faces_away}
    )
    return Assignment(frame, scene, passage, link, duplicate)
