"""What a camera learns from its traffic: which way vehicles drive to the barrier, and where they show up."""

import math
from collections.abc import Iterable, Sequence
from statistics import median

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.frozen import Frozen
from gatepost.domain.passages.tracks import Track
from gatepost.domain.rules.plate_camera import vehicle_number
from gatepost.domain.rules.site import Camera, View

MIN_TRAVEL = 0.25
"""How far a vehicle must drive towards the camera or away, in its widths, to count. Chosen by judgement."""
WAITED_VOTES = 6
"""What a vehicle that waited counts for, against 1 for one that drove through and may have been leaving."""
MIN_VOTES = 27
"""The votes from which a view is learned: about five vehicles that waited, or thirty that did not."""
MIN_MAJORITY = 0.85
"""The share of the votes that a view needs. Chosen by judgement."""
VOTES_FADE = 0.995
"""What is left of the earlier votes after each vehicle, so that a camera that is turned round is followed."""
PLACES_KEPT = 30
"""The number of different registered vehicles whose places are remembered. Chosen by judgement."""
MIN_PLACES = 4
"""How many of those are needed to say what is usual. Chosen by judgement."""
MIN_FOLLOWERS = 3
"""How many different vehicles at an unusual place show that the camera has been moved. Chosen by judgement."""
MAX_OFFSET = 0.6
"""How far from the usual place a vehicle of the usual size may be, in usual widths. Chosen on a real garage's week."""
MAX_SMALLER = math.log(1.45)
"""How much smaller than usual a vehicle in the usual place may be, as a logarithm. Chosen likewise."""
LARGER_LEEWAY = 2.5
"""How many times as much a vehicle may differ by being larger, as trucks are. Chosen by judgement."""
MAX_DEVIATIONS = 5
"""The limit in median absolute deviations, where a camera's traffic varies more than that. It is 3.4 sigma."""
MOTORCYCLES_PER_CAR = 2.2
"""How many times as wide as a motorcycle a car is."""
CORNER = 0.25
"""The share of the picture's width, on each side, in which a small vehicle is far off. Chosen by judgement."""


class Place(Frozen):
    """Where a vehicle stood and how large it was, in shares of the picture's width."""

    vehicle: int = 0
    x: float
    y: float
    width: float
    """The width that a car would have there."""

    @classmethod
    def of(cls, analysis: FrameAnalysis) -> "Place | None":
        if (box := analysis.place) is None or not analysis.width:
            return None
        narrow = analysis.vehicle is not None and analysis.vehicle.type == "motorcycle"
        shares = box.centre[0], box.y1, max(box.width, 1) * (MOTORCYCLES_PER_CAR if narrow else 1)
        x, y, width = (round(each / analysis.width, 4) for each in shares)
        return cls(x=x, y=y, width=width)


def _is_like(place: Place, usual: Sequence[Place]) -> bool:
    """Whether a place is within the spread of some others. Being a little off and a little small add up."""

    def deviation(value: float, values: list[float], leeway: float, upwards: float = 1) -> float:
        middle = median(values)
        limit = max(leeway, MAX_DEVIATIONS * median(abs(each - middle) for each in values))
        return (value - middle) / (limit * upwards if value > middle else limit)

    reach = MAX_OFFSET * median(each.width for each in usual)
    across = deviation(place.x, [each.x for each in usual], reach)
    down = deviation(place.y, [each.y for each in usual], reach)
    size = deviation(math.log(place.width), [math.log(each.width) for each in usual], MAX_SMALLER, LARGER_LEEWAY)
    return math.hypot(across, down, size) <= 1


class Traffic(Frozen):
    """What has been learned of one camera."""

    towards: float = 0
    away: float = 0
    places: list[Place] = []

    def view_of(self, camera: Camera) -> View | None:
        """The view that staff have set, or else the one that the votes show."""
        needed = max(MIN_VOTES, MIN_MAJORITY * (self.towards + self.away))
        return camera.view or ("front" if self.towards >= needed else "rear" if self.away >= needed else None)

    def with_finished(self, tracks: Iterable[Track], streaming: bool) -> "Traffic":
        """Counts the way that each of these vehicles drove or, at a trigger camera, the way that it faced."""
        towards, away = self.towards, self.away
        for track in tracks:
            way = track.travelled.towards if streaming else {"front": 1, "rear": -1}.get(track.facing or "", 0)
            if track.was_near and track.has_parts and abs(way) >= MIN_TRAVEL:
                votes = WAITED_VOTES if streaming and track.has_waited else 1
                towards, away = VOTES_FADE * towards + votes * (way > 0), VOTES_FADE * away + votes * (way < 0)
        return self.model_copy(update={"towards": towards, "away": away})

    def with_arrival(self, plate: str, analysis: FrameAnalysis) -> "Traffic":
        """Each vehicle counts once, so showing one picture again and again teaches nothing."""
        if (place := Place.of(analysis)) is None:
            return self
        new = place.model_copy(update={"vehicle": vehicle_number(plate)})
        places = [*(each for each in self.places if each.vehicle != new.vehicle), new]
        return self.model_copy(update={"places": places[-PLACES_KEPT:]})

    def is_out_of_place(self, analysis: FrameAnalysis, camera: Camera) -> bool:
        """Whether a vehicle is far from where, and how large, this camera's vehicles are."""
        if (place := Place.of(analysis)) is None:
            return False
        if sum(_is_like(place, [each]) for each in self.places) >= MIN_FOLLOWERS:
            return False
        if len(self.places) >= MIN_PLACES:
            return not _is_like(place, self.places)
        far_up = place.y * analysis.width < analysis.height / 2
        return far_up and place.width < camera.near_width and not CORNER < place.x < 1 - CORNER
