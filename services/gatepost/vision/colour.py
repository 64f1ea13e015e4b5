"""Measures a frame's light and a vehicle's paint."""

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.vision.picture import Pixels, bounds, crop

MIN_COLOUR = 5
"""The spread between a pixel's channels, in levels of 255, from which it has colour. Chosen by judgement."""
DARK = 60
"""The mean green level, of 255, below which a frame is dark. Chosen by judgement."""
MIN_COLOURED_SHARE = 0.001
"""The share of pixels with colour below which a frame is greyscale. Chosen by judgement."""
PAINT_PANEL = Box(0.15, 0.36, 0.85, 0.52)
"""Where the bonnet or boot lid is, in shares of the vehicle's box. Chosen by judgement."""


def light_of(pixels: Pixels) -> tuple[bool, bool]:
    """Whether a frame is greyscale, as infrared frames are even in colour JPEGs, and whether it is dark."""
    red, green, blue = cv2.split(cv2.resize(pixels, (160, 120), interpolation=cv2.INTER_NEAREST))
    spread = cv2.max(red, cv2.max(green, blue)) - cv2.min(red, cv2.min(green, blue))
    return bool(np.mean(spread >= MIN_COLOUR) < MIN_COLOURED_SHARE), bool(green.mean() < DARK)


def paint_of(pixels: Pixels, vehicle: Box) -> str:
    """The median colour of the bonnet or boot lid, as #rrggbb."""
    panel = crop(pixels, vehicle.part(PAINT_PANEL).intersection(bounds(pixels)), (24, 8))
    return "#" + bytes(np.median(panel.reshape(-1, 3), 0).astype(np.uint8)).hex()
