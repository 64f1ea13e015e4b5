"""Tells whether a vehicle is inside the lane that staff have drawn."""

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.domain.lane import Lane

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
