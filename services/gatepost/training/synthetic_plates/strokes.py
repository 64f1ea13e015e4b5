"""Draws a character from its skeleton.

A skeleton is a list of "x,y" points on a 10 by 10 grid. "r" rounds a corner, "R" rounds it widely, "s" slightly,
and ";" lifts the pen.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gatepost.vision.picture import Pixels, resized

HEIGHT = 64  # Pixels; about the tallest character that a plate gets.
_OVERSAMPLE = 2
_SUBPIXEL_BITS = 3
_RADII = {"s": 0.45, "r": 1.0, "R": 2.2}
_ALONG = np.linspace(0, 1, 8)[:, None]
# A rational quadratic with this middle weight is a circular arc at a right angle.
_ARC = np.hstack([(1 - _ALONG) ** 2, 2**0.5 * _ALONG * (1 - _ALONG), _ALONG**2])
_ARC /= _ARC.sum(1, keepdims=True)


@dataclass(frozen=True)
class Pen:
    """How a skeleton is inked. The weight is a share of the height, and the rounding a share of the width."""

    weight: float
    rounding: float
    square: bool


def inked(skeleton: str, width: float, pen: Pen) -> Pixels:
    """The character's coverage, HEIGHT pixels high. The width is a share of the height."""
    size = np.array([round(width * HEIGHT), HEIGHT]) * _OVERSAMPLE
    thickness = pen.weight * size[1]
    canvas = np.zeros(size[::-1], np.uint8)
    for stroke in skeleton.split(";"):
        words = stroke.split()
        grid = np.array([word.rstrip("srR").split(",") for word in words], float)
        points = grid / 10 * (size - thickness) + (thickness - 1) / 2
        radii = [_RADII.get(word[-1], 0) * pen.rounding * (size[0] - thickness) for word in words]
        cv2.polylines(canvas, [_fixed(_rounded(points, radii))], False, 255, round(thickness) - 1, 8, _SUBPIXEL_BITS)
        if pen.square:
            for patch in _square_ends(grid, points, thickness / 2) + _mitres(points, radii, thickness / 2):
                cv2.fillConvexPoly(canvas, _fixed(patch), 255, 8, _SUBPIXEL_BITS)
    return resized(canvas, (int(size[0]) // _OVERSAMPLE, HEIGHT))


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.rint(points * 2**_SUBPIXEL_BITS), np.int32)


def _unit(vector: np.ndarray) -> np.ndarray:
    return np.asarray(vector / np.hypot(*vector))


def _rounded(points: np.ndarray, radii: list[float]) -> np.ndarray:
    path = []
    for index, (corner, radius) in enumerate(zip(points, radii, strict=True)):
        if not radius:
            path.append(corner[None])
            continue
        ends = []
        for neighbour in (index - 1, index + 1):
            towards = points[neighbour] - corner
            ends.append(corner + towards * min(radius / np.hypot(*towards), radius / (radius + radii[neighbour])))
        path.append(_ARC @ np.array([ends[0], corner, ends[1]]))
    return np.concatenate(path)


def _square_ends(grid: np.ndarray, points: np.ndarray, half: float) -> list[np.ndarray]:
    patches = []
    for end, before in ((0, 1), (-1, -2)):
        ahead = _unit(points[end] - points[before])
        if grid[end, 1] in (0, 10) and abs(ahead[1]) > 0.5:
            reach = 2.5  # A diagonal runs off the canvas, which cuts it level.
        elif abs(ahead).max() > 0.99 and len(grid) > 2:
            reach = 0.9
        elif grid[end, 0] in (0, 10) and abs(ahead[0]) > 0.99:
            reach = 1
        else:
            continue
        side, tip = ahead[::-1] * (half - 0.5, 0.5 - half), points[end] + ahead * half * reach
        patches.append(np.array([points[end] + side, tip + side, tip - side, points[end] - side]))
    return patches


def _mitres(points: np.ndarray, radii: list[float], half: float) -> list[np.ndarray]:
    patches = []
    for index in range(1, len(points) - 1):
        if not radii[index]:
            corner = points[index]
            into, out = _unit(corner - points[index - 1]), _unit(points[index + 1] - corner)
            turn = np.arctan2(into[0] * out[1] - into[1] * out[0], into @ out)
            reach, outwards = half * min(np.tan(abs(turn) / 2), 1.3), np.sign(turn) * np.array([1, -1]) * (half - 0.5)
            first, last = corner + into[::-1] * outwards, corner + out[::-1] * outwards
            patches.append(np.array([corner, first, first + into * reach, last - out * reach, last]))
    return patches
