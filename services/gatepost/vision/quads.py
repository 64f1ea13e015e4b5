"""The four corners of a plate, and the straightened crop between them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gatepost.domain.geometry import Box
from gatepost.vision.picture import GREY, Pixels, Size, bounds, crop

Quad = NDArray[np.float32]
"""Four (x, y) corners in pixels: top left, top right, bottom right and bottom left, as the plate is read."""


def quad_of(box: Box) -> Quad:
    return np.array([(box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1)], np.float32)


UNIT = quad_of(Box(0, 0, 1, 1))


def box_of(quad: Quad) -> Box:
    return Box(*quad.min(0).tolist(), *quad.max(0).tolist())


def sides(quad: Quad) -> tuple[float, float]:
    """Its width and height, each the mean of two opposite edges."""
    top, right, bottom, left = np.hypot(*(quad - np.roll(quad, -1, 0)).T).tolist()
    return (top + bottom) / 2, (left + right) / 2


def projected(points: np.ndarray, homography: np.ndarray) -> Quad:
    return np.asarray(cv2.perspectiveTransform(np.asarray(points, np.float32)[None], homography)[0], np.float32)


def part_of(quad: Quad, shares: Box) -> Quad:
    """The part that `shares` gives in fractions of the quad, in its perspective."""
    return projected(quad_of(shares), cv2.getPerspectiveTransform(UNIT, quad))


def grown(quad: Quad, across: float, down: float) -> Quad:
    """With a margin on each side, as a share of the width and of the height."""
    return part_of(quad, Box(-across, -down, 1 + across, 1 + down))


def straightened(pixels: Pixels, quad: Quad, size: Size) -> Pixels:
    """The quad, warped to `size`. What lies outside the picture is grey."""
    (width, height), window = sides(quad), Box(*box_of(quad).grown(0.05, 0.05).rounded())
    # A warp samples single points, so a large plate is first reduced, or its strokes would alias.
    scale = min(1, 1.3 * max(size[0] / max(width, 1), size[1] / max(height, 1)))
    if scale < 0.75 and window.intersection(bounds(pixels)).area:
        reduced = max(1, round(window.width * scale)), max(1, round(window.height * scale))
        pixels = crop(pixels, window, reduced)
        quad = np.asarray((quad - window[:2]) * np.divide(reduced, (window.width, window.height)), np.float32)
    # OpenCV counts from a pixel's centre, and a quad from its corner.
    homography = cv2.getPerspectiveTransform(quad - 0.5, quad_of(Box(0, 0, *size)) - 0.5)
    return np.asarray(cv2.warpPerspective(pixels, homography, size, borderValue=GREY), np.uint8)
