"""Which of the vehicles in a picture is the one at the gate."""

from collections.abc import Sequence

import cv2
import numpy as np

from gatepost.domain.geometry import Box, PixelBox
from gatepost.domain.lane import Lane
from gatepost.vision.detections import Detection
from gatepost.vision.vehicles import prominence

SAME_PLACE_IOU, ABREAST = 0.7, 0.5
NEWCOMER_SCORE, NEWCOMER_AREA = 0.8, 0.3


def in_lane(vehicle: Box, frame: Box, lane: Lane) -> bool:
    if not lane.polygon:
        return True
    polygon = np.array([(point.x, point.y) for point in lane.polygon], np.float32)
    # A little above the lower edge, so that a vehicle which the picture cuts off is inside a lane drawn to its rim.
    foot = vehicle.centre[0] / frame.width, (vehicle.y1 - 0.05 * vehicle.height) / frame.height
    return cv2.pointPolygonTest(polygon, foot, False) >= 0


def _at_any(vehicle: Detection, places: Sequence[PixelBox], min_iou: float = SAME_PLACE_IOU) -> bool:
    return any(vehicle.box.iou(Box(*place)) >= min_iou for place in places)


def is_abreast(queue: list[Detection], frame: Box) -> bool:
    """Whether the second is about as near as the first. One that queues behind it is far less prominent."""
    return len(queue) > 1 and prominence(queue[1], frame) >= ABREAST * prominence(queue[0], frame)


def queue_of(vehicles: list[Detection], frame: Box, lane: Lane) -> list[Detection]:
    """Those in the lane, the one at the gate first. That is the most prominent, unless it is parked."""
    queue = [each for each in vehicles if in_lane(each.box, frame, lane)]
    parked = next((each for each in lane.parked if queue and _at_any(queue[0], [each.box])), None)
    if parked is None:
        return queue
    for other in queue[1:]:
        new = not _at_any(other, [each.box for each in parked.others], min_iou=0.3)
        plain = other.score >= NEWCOMER_SCORE and other.box.area >= NEWCOMER_AREA * queue[0].box.area
        # Opening for the one behind would let in a vehicle that was refused.
        if new and plain and (parked.allowed or other.box.y1 > queue[0].box.y1):
            return [other, *(each for each in queue if each is not other)]
    return queue
