"""Follows every vehicle in one camera's view, by its place and its motion."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from enum import StrEnum, auto

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.frozen import Frozen
from gatepost.domain.geometry import Box
from gatepost.domain.passages.motion import Position, Shift, shift_between
from gatepost.domain.rules.site import View

MIN_IOU = 0.25
"""The overlap (IoU) with its expected place from which a box continues a track. Chosen on real clips."""
MOVED = Shift(across=0.1, towards=0.06)
"""The shift, in vehicle widths, from which a vehicle has moved. It is twice the jitter of a standing car's box."""
STILL_IOU = 0.85
"""The overlap (IoU) with its last box below which a vehicle is plainly not still. Chosen by judgement."""
MAX_SLANT = 5
"""How many times as far across the picture as towards the barrier a vehicle may drive. Real lanes reach about 2."""
MAX_SETBACK = 0.6
"""The most of a drive the wrong way, in widths, of which half must be made up again. Chosen by judgement."""
STANDS_AFTER = timedelta(seconds=0.8)
"""How long a vehicle must be still to count as standing. Chosen by judgement."""
STRANDED_AFTER = timedelta(seconds=5)
"""How long a vehicle that came the wrong way must stand before a guard is asked. Chosen by judgement."""
PARKED_AFTER = timedelta(seconds=10)
"""How long a vehicle must be still to count as parked. Chosen by judgement."""
PARKED_FRAMES = 50
"""The number of still frames after which a vehicle counts as parked, however quickly they came. Chosen by judgement."""
MIN_PARKED_FRAMES = 3
"""The fewest still frames in which a vehicle can count as parked, however slowly they came. Chosen by judgement."""
SCENERY_AFTER = timedelta(seconds=60)
"""How long a detection without motion, plate or windshield must last to be scenery. Chosen by judgement."""
SCENERY_LOST_AFTER = timedelta(minutes=10)
"""How long scenery is remembered while it is hidden or not detected. Chosen by judgement."""
MOVING_LOST_AFTER = timedelta(seconds=0.5)
"""How long a stream may miss a moving vehicle before its track is over. Chosen on real clips."""
STANDING_LOST_AFTER = timedelta(seconds=2)
"""The same for a standing one, which someone who walks past may hide. Chosen by judgement."""
IN_SIGHT_FOR = timedelta(seconds=5)
"""How long after its last frame a vehicle still counts as in view. Chosen by judgement."""
MAX_TRACKS = 16
"""The most tracks that are kept for a camera. Chosen by judgement."""


class Motion(StrEnum):
    """What a vehicle is doing, as far as its gate is concerned."""

    UNKNOWN = auto()
    """It has only just come into view."""
    APPROACHING = auto()
    STANDING = auto()
    PASSING_BY = auto()
    """It crosses the picture, or drives away from a camera whose view is not known."""
    WRONG_WAY = auto()
    STRANDED = auto()
    """It came the wrong way, and has stood for so long that it may be waiting after all."""


class Track(Frozen):
    """One vehicle's path through a camera's view. It holds no plate's text, so erasing a plate leaves it alone."""

    id: int
    position: Position
    seen: datetime
    colour: str | None = None
    facing: str | None = None
    velocity: tuple[float, float] = (0, 0)
    """Of its box's centre, in pixels a second."""
    anchor: Position
    """Where it was when it last counted as having moved. Measuring from here keeps jitter from adding up."""
    still_since: datetime
    still_frames: int = 1
    last_shift: Shift | None = None
    travelled: Shift = Shift()
    extremes: tuple[float, float] = (0, 0)
    """The least and the greatest that `travelled.towards` has been."""
    was_near: bool = False
    has_parts: bool = False
    """Whether it has shown a plate or a windshield."""
    has_waited: bool = False
    """Whether it has stood near the camera."""

    def stands(self, time: datetime) -> bool:
        return time - self.still_since >= STANDS_AFTER

    def drives_on_to(self, box: Box, time: datetime) -> bool:
        """Whether it is moving, and is followed so closely that no other vehicle can have taken its place."""
        moving = self.last_shift is not None or box.iou(Box(*self.position.box)) < STILL_IOU
        return moving and not self.stands(time) and time - self.seen <= MOVING_LOST_AFTER

    @property
    def is_real(self) -> bool:
        """Whether it is surely a vehicle, and not a shadow or a booth that the detector takes for one."""
        return self.has_parts or self.last_shift is not None

    @property
    def is_scenery(self) -> bool:
        return not self.is_real and self.seen - self.still_since >= SCENERY_AFTER

    @property
    def is_parked(self) -> bool:
        long_enough = self.still_frames >= MIN_PARKED_FRAMES and self.seen - self.still_since >= PARKED_AFTER
        return long_enough or self.still_frames >= PARKED_FRAMES

    def motion(self, view: View | None) -> Motion:
        """What it was doing in its last frame. Without a view, the barrier is taken to be at the camera."""
        sign, shift = -1 if view == "rear" else 1, self.last_shift
        setback = -min(sign * each for each in self.extremes)
        gained = sign * self.travelled.towards + setback
        made_up = gained >= MOVED.towards + min(setback, MAX_SETBACK) / 2
        # A step or two back may be jitter.
        came_the_wrong_way = view is not None and setback > 2 * MOVED.towards and not made_up
        if self.stands(self.seen):
            if not came_the_wrong_way:
                return Motion.STANDING
            return Motion.STRANDED if self.seen - self.still_since >= STRANDED_AFTER else Motion.WRONG_WAY
        if shift is None:
            return Motion.UNKNOWN
        if abs(shift.across) > MAX_SLANT * abs(shift.towards) or (view is None and shift.towards < 0):
            return Motion.PASSING_BY
        if sign * shift.towards < 0 or came_the_wrong_way:
            return Motion.WRONG_WAY
        return Motion.APPROACHING if made_up and abs(self.travelled.across) <= MAX_SLANT * gained else Motion.PASSING_BY

    def overlap(self, box: Box, time: datetime) -> float:
        """How well a box fits: where the vehicle was, or where it would be had it driven on."""
        last, seconds = Box(*self.position.box), (time - self.seen).total_seconds()
        x, y = (at + speed * seconds for at, speed in zip(last.centre, self.velocity, strict=True))
        return max(box.iou(last), box.iou(Box.around(x, y, last.width, last.height)))

    def moved_to(self, position: Position, picture: Box, time: datetime) -> "Track":
        seconds = (time - self.seen).total_seconds()
        centres = zip(Box(*position.box).centre, Box(*self.position.box).centre, strict=True)
        velocity = tuple(round((now - then) / seconds) if seconds > 0 else 0 for now, then in centres)
        shift = shift_between(self.anchor, position, picture)
        changes: dict[str, object] = {"position": position, "seen": time, "velocity": velocity}
        if abs(shift.across) < MOVED.across and abs(shift.towards) < MOVED.towards:
            anchor = Position(box=self.anchor.box, plate=self.anchor.plate or position.plate)
            return self.model_copy(update=changes | {"anchor": anchor, "still_frames": self.still_frames + 1})
        travelled = Shift(self.travelled.across + shift.across, self.travelled.towards + shift.towards)
        return self.model_copy(
            update=changes
            | {"anchor": position, "still_since": time, "still_frames": 1, "last_shift": shift, "travelled": travelled}
            | {"extremes": (min(self.extremes[0], travelled.towards), max(self.extremes[1], travelled.towards))}
        )

    def outlasts_a_miss(self, time: datetime, streaming: bool) -> bool:
        """Whether it goes on although a frame at this time does not show it."""
        if self.is_scenery:
            return time - self.seen <= SCENERY_LOST_AFTER
        return streaming and time - self.seen <= (STANDING_LOST_AFTER if self.stands(self.seen) else MOVING_LOST_AFTER)


def positions_in(analysis: FrameAnalysis) -> list[Position]:
    """Where a frame's vehicles are, with the first in the queue first."""
    place, plate = analysis.place, analysis.plate
    if place is None:
        return []
    whole = plate and not plate.cut and place.grown(0.1, 0.1).contains_centre(Box(*plate.box))
    first = Position(box=place.rounded(), plate=plate.box if plate and whole else None)
    return [first, *(Position(box=each.box) for each in analysis.others)]


class Scene(Frozen):
    """The tracks of one camera."""

    tracks: list[Track] = []
    time: datetime | None = None
    """When the last frame was taken in which vehicles could be looked for."""
    last_id: int = 0

    def track(self, track_id: int | None) -> Track | None:
        return next((each for each in self.tracks if each.id == track_id), None)

    def pair(self, positions: Sequence[Position], time: datetime, streaming: bool) -> dict[int, Track]:
        """Gives each position, by its index, the track that fits it best. Some get none."""
        alive = [
            each
            for each in self.tracks
            if (each.seen == self.time and (time - each.seen <= IN_SIGHT_FOR or each.stands(time)))
            or each.outlasts_a_miss(time, streaming)
        ]
        fits = [
            (track.overlap(Box(*position.box), time), index, track)
            for index, position in enumerate(positions)
            for track in alive
        ]
        pairs: dict[int, Track] = {}
        for overlap, index, track in sorted(fits, key=lambda fit: -fit[0]):
            if overlap >= MIN_IOU and index not in pairs and all(each is not track for each in pairs.values()):
                pairs[index] = track
        return pairs

    def without(self, track: Track) -> "Scene":
        return self.model_copy(update={"tracks": [each for each in self.tracks if each is not track]})

    def advanced(
        self, analysis: FrameAnalysis, pairs: Mapping[int, Track], time: datetime, streaming: bool, near: bool
    ) -> "Scene":
        """The scene after a frame. If that shows a vehicle, the first track is that of the first in the queue."""
        picture, tracks, last_id = Box(0, 0, analysis.width, analysis.height), [], self.last_id
        for index, position in enumerate(positions_in(analysis)):
            if index in pairs:
                tracks.append(pairs[index].moved_to(position, picture, time))
            else:
                last_id += 1
                tracks.append(Track(id=last_id, position=position, anchor=position, seen=time, still_since=time))
        if tracks:
            tracks[0] = _looked_at(tracks[0], analysis, near)
        missed = (each for each in self.tracks if all(each.id != found.id for found in tracks))
        tracks += [each for each in missed if each.outlasts_a_miss(time, streaming)]
        return Scene(tracks=tracks[:MAX_TRACKS], time=time, last_id=last_id)


def _looked_at(track: Track, analysis: FrameAnalysis, near: bool) -> Track:
    """The track with what only the first in the queue is examined for."""
    return track.model_copy(
        update={
            "colour": analysis.vehicle.colour if analysis.vehicle else None,
            "facing": analysis.facing or track.facing,
            "was_near": track.was_near or near,
            "has_parts": track.has_parts or bool(analysis.plate or analysis.windshield),
            "has_waited": track.has_waited or (near and track.stands(track.seen)),
        }
    )
