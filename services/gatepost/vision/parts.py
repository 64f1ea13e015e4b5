"""Finds a vehicle's own windshield and plates."""

from collections.abc import Sequence
from dataclasses import dataclass

from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Model, Runner
from gatepost.vision.detections import nms
from gatepost.vision.labels import PART_TREE
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.views import VEHICLE

MIN_SCORE = 0.35


@dataclass(frozen=True)
class Parts:
    windshield: Box | None
    plate: Box | None


async def find_parts(runtime: Runner, pixels: Pixels, vehicle: Box, neighbours: Sequence[Box] = ()) -> Parts:
    rows = await runtime.run(Model.PART_DETECTOR, VEHICLE.cut(pixels, vehicle)[None])

    def best(name: str) -> Box | None:
        found = nms(rows[0], VEHICLE.window(vehicle), list(PART_TREE).index(name), MIN_SCORE, overlap=0.2)
        boxes = (each.box.intersection(bounds(pixels)) for each in found)
        return next((box for box in boxes if box.area and belongs(box, vehicle, neighbours)), None)

    return Parts(best("windshield"), best("plate"))


def belongs(part: Box, vehicle: Box, neighbours: Sequence[Box]) -> bool:
    """Where boxes overlap, a part goes to the vehicle that stands in front, which is the one lower in the picture."""
    in_front = (
        other for other in neighbours if other.y1 > vehicle.y1 and vehicle.intersection(other).area < 0.8 * other.area
    )
    return vehicle.contains_centre(part) and not any(other.contains_centre(part) for other in in_front)
