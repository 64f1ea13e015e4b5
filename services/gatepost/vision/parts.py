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
"""The confidence from which a windshield or plate counts as found. Chosen while looking at the acceptance photos."""
NMS_IOU = 0.2
"""The overlap (IoU) from which two boxes are the same part. Chosen by judgement."""
NESTED_SHARE = 0.8
"""The share of a neighbour's area inside the vehicle's box from which it claims no part. Chosen by judgement."""


@dataclass(frozen=True)
class Parts:
    """The boxes of a vehicle's windshield and plate, where they were found."""

    windshield: Box | None
    plate: Box | None


async def find_parts(runtime: Runner, pixels: Pixels, vehicle: Box, neighbours: Sequence[Box] = ()) -> Parts:
    """The best windshield and plate that belong to this vehicle and not to a neighbour."""
    rows = await runtime.run(Model.PART_DETECTOR, VEHICLE.cut(pixels, vehicle)[None])

    def best(name: str) -> Box | None:
        found = nms(rows[0], VEHICLE.window(vehicle), list(PART_TREE).index(name), MIN_SCORE, overlap=NMS_IOU)
        boxes = (each.box.intersection(bounds(pixels)) for each in found)
        return next((box for box in boxes if box.area and belongs(box, vehicle, neighbours)), None)

    return Parts(best("windshield"), best("plate"))


def belongs(part: Box, vehicle: Box, neighbours: Sequence[Box]) -> bool:
    """Whether a part is this vehicle's.

    Where boxes overlap, a part goes to the vehicle that stands in front, which is the one lower in the picture.
    """
    in_front = (
        other
        for other in neighbours
        if other.y1 > vehicle.y1 and vehicle.intersection(other).area < NESTED_SHARE * other.area
    )
    return vehicle.contains_centre(part) and not any(other.contains_centre(part) for other in in_front)
