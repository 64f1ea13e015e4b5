"""Chooses which of the vehicles in a picture is the one at the gate."""

from collections.abc import Sequence

import cv2
import numpy as np

from gatepost.domain.geometry import Box, PixelBox
from gatepost.domain.lane import Lane
from gatepost.vision.detections import Detection
from gatepost.vision.vehicles import prominence

SAME_PLACE_IOU = 0.7
"""The overlap (IoU) from which a detection is a known parked vehicle. Chosen by judgement."""
ABREAST = 0.5
"""The share of the first vehicle's prominence from which the second is beside it.

Chosen while looking at the acceptance photos.
"""
NEWCOMER_SCORE = 0.8
"""The confidence that a vehicle needs to take the place of a parked one. Chosen by judgement."""
NEWCOMER_AREA = 0.3
"""The share of a parked vehicle's area that another needs to take its place. Chosen by judgement."""
BYSTANDER_IOU = 0.3
"""The overlap (IoU) from which a detection is a vehicle that has been in view all along. Chosen by judgement."""
FOOT_LIFT = 0.05
"""How far above its lower edge a vehicle is tested against the lane, as a share of its height. Chosen by judgement."""


def in_lane(vehicle: Box, frame: Box, lane: Lane) -> bool:
    """Whether the middle of the vehicle's lower edge is inside the lane."""
    if not lane.polygon:
        return True
    polygon = np.array([(point.x, point.y) for point in lane.polygon], np.float32)
    # A little above the lower edge, so that a vehicle which the picture cuts off is inside a lane drawn to its rim.
    foot = vehicle.centre[0] / frame.width, (vehicle.y1 - FOOT_LIFT * vehicle.height) / frame.height
    return cv2.pointPolygonTest(polygon, foot, False) >= 0


def _at_any(vehicle: Detection, places: Sequence[PixelBox], min_iou: float = SAME_PLACE_IOU) -> bool:
    return any(vehicle.box.iou(Box(*place)) >= min_iou for place in places)


def is_abreast(queue: list[Detection], frame: Box) -> bool:
    """Whether the second vehicle is about as near as the first. One that queues behind is far less prominent."""
    return len(queue) > 1 and prominence(queue[1], frame) >= ABREAST * prominence(queue[0], frame)


def queue_of(vehicles: list[Detection], frame: Box, lane: Lane) -> list[Detection]:
    """The vehicles in the lane, with the one at the gate first. That is the most prominent, unless it is parked."""
    queue = [each for each in vehicles if in_lane(each.box, frame, lane)]
    parked = next((each for each in lane.parked if queue and _at_any(queue[0], [each.box])), None)
    if parked is None:
        return queue
    for other in queue[1:]:
        new = not _at_any(other, [each.box for each in parked.others], min_iou=BYSTANDER_IOU)
        plain = other.score >= NEWCOMER_SCORE and other.box.area >= NEWCOMER_AREA * queue[0].box.area
        # Opening for the one behind would let in a vehicle that was refused.
        if new and plain and (parked.allowed or other.box.y1 > queue[0].box.y1):
            return [other, *(each for each in queue if each is not other)]
    return queue
