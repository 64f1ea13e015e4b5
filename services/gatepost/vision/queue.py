"""Finds the vehicle that is first in the queue. Opening for any other would let that one in."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gatepost.domain.analysis import PlateRead
from gatepost.domain.geometry import Box
from gatepost.domain.lane import Lane, Role
from gatepost.domain.plate_keys import folded
from gatepost.inference.runtime import Runner
from gatepost.vision.detections import Detection
from gatepost.vision.lane import in_lane
from gatepost.vision.parts import Parts, find_parts
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.plates import read_plate
from gatepost.vision.vehicles import prominence

KNOWN_IOU = 0.55
"""The overlap (IoU) from which a detection is a vehicle of the last frame. Chosen on real clips."""
ABREAST = 0.5
"""The share of the first vehicle's prominence from which the second is beside it.

Chosen while looking at the acceptance photos.
"""
PLAIN_SCORE = 0.8
"""The confidence that a vehicle needs to take the turn of a more prominent one. Chosen on real frames."""
SURE_SCORE = 0.95
"""The confidence that a vehicle in front needs if it reaches higher up than the one behind. Chosen on real clips."""
MIN_AREA = 0.2
"""The share of the area of one that is looked past that another needs to take its place. Chosen on real clips."""
MIN_LEAD = 0.08
"""How far ahead of a vehicle another must stand to be in front, in the first one's heights. Chosen by judgement."""
IN_LINE = 0.5
"""The share of the narrower vehicle's width that two must have in common to be in line. Chosen by judgement."""
COVERS = 0.7
"""The same share, of the one behind, for a vehicle that the picture's side cuts off. Chosen on street photos."""
SAME_WIDTH = 0.9
"""The share of their widths that two overlapping boxes of one vehicle have in common. Chosen on real frames."""
MIN_WIDTH_AHEAD = 0.35
"""From behind, the share of a vehicle's width below which the one ahead is far beyond. Chosen by judgement."""
MARGIN = 0.025
"""The share of the picture within which a vehicle is cut off by its edge. Chosen by judgement."""


def _shared_width(one: Detection, other: Detection) -> float:
    """What two vehicles have in common from left to right, as a share of the narrower one's width."""
    return max(one.box.intersection(other.box).width, 0) / max(min(one.box.width, other.box.width), 1)


@dataclass
class Queue:
    """The vehicles of one picture. Their parts are looked for only when needed, and only once."""

    runtime: Runner
    pixels: Pixels
    vehicles: Sequence[Detection]
    """All of them, inside the lane or not, the most prominent first."""
    lane: Lane
    _parts: dict[Box, Parts] = field(default_factory=dict)

    def around(self, vehicle: Detection) -> list[Box]:
        return [each.box for each in self.vehicles if each is not vehicle]

    async def parts_of(self, vehicle: Detection) -> Parts:
        if vehicle.box not in self._parts:
            self._parts[vehicle.box] = await find_parts(self.runtime, self.pixels, vehicle.box, self.around(vehicle))
        return self._parts[vehicle.box]

    @property
    def in_lane(self) -> list[Detection]:
        return [each for each in self.vehicles if in_lane(each.box, bounds(self.pixels), self.lane)]

    async def in_order(self) -> list[Detection]:
        """The vehicles in the lane, with the first in the queue first."""
        if len(everyone := self.in_lane) < 2:
            return everyone
        contenders = await self._contenders(everyone)
        nearest = await self._facing_the_camera(contenders)
        first = await self._in_the_way_of(nearest, [each for each in contenders if each is not nearest]) or nearest
        return [first, *(each for each in everyone if each is not first)]

    def _role(self, vehicle: Detection) -> Role | None:
        overlap, role = max(
            ((vehicle.box.iou(Box(*each.box)), each.role) for each in self.lane.known), default=(0, None)
        )
        return role if overlap >= KNOWN_IOU else None

    async def _is_out_of_the_way(self, vehicle: Detection, others: Sequence[Detection]) -> bool:
        match self._role(vehicle):
            case Role.PARKED:
                return True
            case Role.PASSING:  # With a plate, it may be the next vehicle in the same place.
                return (await self.parts_of(vehicle)).plate is None
            case Role.ABANDONED:
                return not _shared_width(vehicle, others[0])
        return False

    async def _contenders(self, everyone: list[Detection]) -> list[Detection]:
        """Those that may want to pass the gate. One that is looked past gives way only to a plain newcomer."""
        kept = [
            each
            for each in everyone
            if not await self._is_out_of_the_way(each, [other for other in everyone if other is not each])
        ]
        if kept and kept[0] is everyone[0]:
            return kept
        min_area = MIN_AREA * everyone[0].box.area
        plain = (each for each in kept if each.score >= PLAIN_SCORE and each.box.area >= min_area)
        return [each for each in plain if self._role(each) is not Role.BYSTANDER] or everyone[:1]

    async def _facing_the_camera(self, contenders: list[Detection]) -> Detection:
        """The most prominent, unless it shows only its flank and one beside it shows a plate."""
        first, second = contenders[0], contenders[min(1, len(contenders) - 1)]
        frame = bounds(self.pixels)
        abreast = second is not first and prominence(second, frame) >= ABREAST * prominence(first, frame)
        if abreast and await self.parts_of(first) == Parts(None, None) and (await self.parts_of(second)).plate:
            return second
        return first

    async def _in_the_way_of(self, vehicle: Detection, others: list[Detection]) -> Detection | None:
        """The foremost of those that stand between a vehicle and the barrier, whatever their size."""
        lead = MIN_LEAD * vehicle.box.height
        lower = sorted((each for each in others if each.box.y1 > vehicle.box.y1 + lead), key=lambda each: -each.box.y1)
        higher = sorted((each for each in others if each.box.y1 < vehicle.box.y1 - lead), key=lambda each: each.box.y1)
        in_line = [each for each in higher if _shared_width(each, vehicle) >= IN_LINE]
        if self.lane.view == "rear":
            return next(iter([each for each in in_line if await self._waits_ahead(each, vehicle)]), None)
        waiting = next((each for each in in_line if self._role(each) is Role.WAITING), None)
        if waiting and self.lane.view is None:  # The barrier may be at either end, but who came first is nearer to it.
            return waiting
        for each in lower:
            if await self._is_in_front(each, vehicle):
                return each
        return None

    async def _is_in_front(self, lower: Detection, vehicle: Detection) -> bool:
        """One that is in line needs no plate, for it may have crept forward. One to the side may be parked."""
        if self._role(lower) is Role.WAITING:
            return True
        box, behind, inside = lower.box, vehicle.box, bounds(self.pixels).grown(-MARGIN, -MARGIN)
        shared, at_the_side = box.intersection(behind), box.x0 < inside.x0 or box.x1 > inside.x1
        if shared.width >= SAME_WIDTH * max(box.width, behind.width) and shared.height > box.height / 2:
            return False  # One vehicle, detected twice.
        in_line = shared.width >= COVERS * behind.width if at_the_side else _shared_width(lower, vehicle) >= IN_LINE
        only_its_roof = box.y1 > inside.y1 and box.y0 > behind.centre[1]
        if in_line and (only_its_roof or lower.score >= (PLAIN_SCORE if box.y0 > behind.y0 else SURE_SCORE)):
            return True
        return not at_the_side and lower.score >= PLAIN_SCORE and await self._plate_of(lower) is not None

    async def _plate_of(self, vehicle: Detection) -> PlateRead | None:
        rough = (await self.parts_of(vehicle)).plate
        return await read_plate(self.runtime, self.pixels, rough) if rough else None

    async def _waits_ahead(self, higher: Detection, vehicle: Detection) -> bool:
        """Seen from behind, a vehicle that has been let in stays in view and must not keep its turn."""
        doubtful = higher.score < PLAIN_SCORE and self._role(higher) is not Role.WAITING
        if doubtful or self._role(higher) is Role.BYSTANDER or higher.box.width < MIN_WIDTH_AHEAD * vehicle.box.width:
            return False
        read = await self._plate_of(higher) if self.lane.admitted else None
        return not (read and folded(read.text) in self.lane.admitted)
