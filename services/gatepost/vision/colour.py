"""A frame's light, and a vehicle's paint."""

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.vision.picture import Pixels, bounds, crop

MIN_COLOUR, DARK = 5, 60


def light_of(pixels: Pixels) -> tuple[bool, bool]:
    """Whether it is greyscale, as infrared frames are even in colour JPEGs, and whether it is dark."""
    red, green, blue = cv2.split(cv2.resize(pixels, (160, 120), interpolation=cv2.INTER_NEAREST))
    spread = cv2.max(red, cv2.max(green, blue)) - cv2.min(red, cv2.min(green, blue))
    return bool(np.mean(spread >= MIN_COLOUR) < 0.001), bool(green.mean() < DARK)


def paint_of(pixels: Pixels, vehicle: Box) -> str:
    """The median of the bonnet or boot lid."""
    panel = crop(pixels, vehicle.part(Box(0.15, 0.36, 0.85, 0.52)).intersection(bounds(pixels)), (24, 8))
    return "#" + bytes(np.median(panel.reshape(-1, 3), 0).astype(np.uint8)).hex()
