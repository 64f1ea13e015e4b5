"""Whether a frame has colour, and a vehicle's paint."""

import numpy as np

from gatepost.geometry import Box
from gatepost.vision.picture import Pixels, bounds, crop

LEAST_COLOUR = 5


def is_greyscale(pixels: Pixels) -> bool:
    """Infrared frames often come as colour JPEGs."""
    step = max(1, min(pixels.shape[:2]) // 120)
    sample = pixels[::step, ::step].reshape(-1, 3).astype(np.int16)
    return bool(np.percentile(np.ptp(sample, axis=1), 99.9) < LEAST_COLOUR)


def paint_of(pixels: Pixels, vehicle: Box) -> str:
    """The median of the bonnet or boot lid."""
    panel = crop(pixels, vehicle.part(Box(0.15, 0.36, 0.85, 0.52)).within(bounds(pixels)), (24, 8))
    return "#" + bytes(np.median(panel.reshape(-1, 3), 0).astype(np.uint8)).hex()
