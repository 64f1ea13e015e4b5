"""Where a passage's vehicle is now: at the gate, out of the way or gone."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from gatepost.domain.lane import KnownVehicle, Role
from gatepost.domain.passages.passage import Passage, State
from gatepost.domain.passages.tracks import IN_SIGHT_FOR, MOVING_LOST_AFTER, STANDING_LOST_AFTER, Scene, Track
from gatepost.domain.rules.site import Camera

UNSEEN_FOR = timedelta(seconds=30)
"""How long a decided vehicle may go unseen before its passage ends. Chosen by judgement."""
WAITS_FOR = timedelta(seconds=120)
"""How long a held vehicle is taken to wait at a trigger camera, which says nothing more of it. Chosen by judgement."""
REMEMBERED_FOR = timedelta(seconds=10)
"""How long an ended passage is kept, so that a late frame cannot open the barrier again. Chosen by judgement."""


def _last_in_view(passage: Passage, scenes: Mapping[str, Scene]) -> tuple[datetime, str]:
    """When and by which camera the vehicle was last seen, whether or not it was first in the queue."""
    tracks = {camera: scenes[camera].track(each.track) for camera, each in passage.sightings.items()}
    return max((track.seen if track else passage.sightings[camera].time, camera) for camera, track in tracks.items())


def has_gone(passage: Passage, cameras: Mapping[str, Camera], scenes: Mapping[str, Scene], now: datetime) -> bool:
    """Whether later frames no longer show the vehicle, or none has come for too long."""
    seen, camera = _last_in_view(passage, scenes)
    streaming, missed_for = cameras[camera].mode == "stream", (scenes[camera].time or seen) - seen
    if missed_for >= STANDING_LOST_AFTER if streaming else missed_for > timedelta():
        return True
    if passage.is_undecided:
        return now - max(seen, passage.wait.until if passage.wait else seen) > IN_SIGHT_FOR
    return now - seen > (WAITS_FOR if passage.is_waiting and not streaming else UNSEEN_FOR)


def is_forgotten(passage: Passage, scenes: Mapping[str, Scene], now: datetime) -> bool:
    return passage.is_over and now - _last_in_view(passage, scenes)[0] > REMEMBERED_FOR


def is_at_gate(passage: Passage, lane: Collection[Passage], cameras: Mapping[str, Camera], now: datetime) -> bool:
    """Whether a camera's last word is that this vehicle is first in the queue, and that word is still good."""
    newer = [each for each in lane if each.id != passage.id and _takes_the_place_of(each, passage)]
    return not (passage.is_over or newer) and any(
        now - sighting.time <= (WAITS_FOR if cameras[camera].mode == "trigger" else IN_SIGHT_FOR)
        for camera, sighting in passage.sightings.items()
    )


def _takes_the_place_of(other: Passage, passage: Passage) -> bool:
    """Whether the other vehicle has come up to the gate since this one was last seen."""
    latest = other.evidence.latest
    shares_a_camera = not other.sightings.keys().isdisjoint(passage.sightings)
    # Two cameras that disagree in one moment do not show that either vehicle has gone.
    margin = timedelta() if shares_a_camera else STANDING_LOST_AFTER
    return latest.near and not latest.out_of_place and other.last_seen - passage.last_seen > margin


def has_been_replaced(
    passage: Passage, lane: Collection[Passage], cameras: Mapping[str, Camera], now: datetime
) -> bool:
    """Whether another vehicle waits at the gate now, so that opening for this one would let that one in."""
    return any(
        other.id != passage.id
        and other.state is not State.ALLOWED
        and _takes_the_place_of(other, passage)
        and is_at_gate(other, lane, cameras, now)
        and not other.evidence.latest.shows(passage.evidence.plate)
        for other in lane
    )


def _role(track: Track, passage: Passage | None, now: datetime) -> Role | None:
    if track.is_scenery:
        return Role.PASSING
    if passage is None or passage.is_undecided:
        return Role.BYSTANDER if track.last_shift is None and track.stands(track.seen) else None
    if passage.state is State.ALLOWED:
        if track.is_parked:
            return Role.PARKED
        # While it waits for the barrier to rise, a pulse for the next vehicle would be wasted.
        drives_on = track.still_since > passage.last_vouched and now - track.seen <= 2 * MOVING_LOST_AFTER
        return Role.PASSING if drives_on else None
    if track.is_parked:
        return Role.ABANDONED if track.seen - track.still_since > WAITS_FOR else Role.WAITING
    return Role.WAITING if passage.is_waiting else None


def known_vehicles(camera: str, scene: Scene, lane: Collection[Passage], now: datetime) -> list[KnownVehicle]:
    """What a gateway must know of the vehicles in view to find the first in the queue."""
    by_track = {each.sightings[camera].track: each for each in lane if camera in each.sightings and not each.is_over}
    roles = ((track, _role(track, by_track.get(track.id), now)) for track in scene.tracks)
    return [KnownVehicle(box=track.position.box, role=role) for track, role in roles if role]
