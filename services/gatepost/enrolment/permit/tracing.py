"""Traces closed outlines along the edges in a photo.

A reflection breaks a permit's edge in places, and joins it to other things. An outline is therefore the best closed
path around a centre, found by dynamic programming over rays, which bridges gaps and avoids needless bends.
"""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from gatepost.vision.picture import Pixels

SIDE = 400
"""The longest side of a picture in which outlines are traced, in pixels. Chosen by judgement."""
DIRECTIONS = 16
"""The number of directions in which edges are measured. Chosen by judgement."""
EDGE_LENGTH = 3.0
"""The standard deviation, in pixels, over which an edge is averaged along itself. Chosen by judgement."""
HALF_EVIDENCE = 1.5
"""The slope of colour, in CIELAB units a pixel, that gives an edge half its evidence. Chosen on simulated photos."""
RAYS = 90
"""The number of an outline's points, each on its own ray from the centre. Chosen by judgement."""
RADIUS_STEP = 0.011
"""The step between the radii that are tried, as a share of the radius. Chosen by judgement."""
RADII = 10 * np.exp(RADIUS_STEP * np.arange(290))
"""The radii that are tried, in pixels."""
STEPS = np.arange(-20, 21)
"""The numbers of radii by which an outline may move between two rays. The most suits a strip of about 3.5 to 1."""
BEND_COST = 0.02
"""The evidence that is given up to change the step by one. Chosen on simulated photos."""
CORNER_COST = 0.6
"""The evidence that is given up to change it by any amount. Chosen on simulated photos."""
NESTED = 4
"""The number of outlines that are traced around one centre, each around the last. Chosen by judgement."""
REUSED_EDGE = 0.55
"""The share of its evidence that an edge keeps once an outline has used it. Chosen on simulated photos."""
FORBIDDEN = -50.0


def _length(colours: np.ndarray) -> np.ndarray:
    return np.asarray(np.sqrt(np.square(colours) @ np.ones(3, np.float32)))


def edge_evidence(rgb: Pixels) -> np.ndarray:
    """For each direction and pixel, from 0 to 1, how plainly a smooth edge runs that way. Foliage scores little."""
    lab = cv2.GaussianBlur(cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2LAB), (0, 0), 0.8)
    across, down = (cv2.Sobel(lab, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    y, x = np.mgrid[-6:7, -6:7]
    layers = []
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
        cos, sin = float(np.cos(angle)), float(np.sin(angle))
        line = np.exp(-(((x * cos + y * sin) / EDGE_LENGTH) ** 2) / 2 - ((y * cos - x * sin) / 0.5) ** 2 / 2)
        line /= line.sum()
        step = _length(cv2.filter2D(down * cos - across * sin, -1, line))
        clutter = cv2.filter2D(_length(across * cos + down * sin), -1, line)
        layers.append(step**2 / (step**2 + HALF_EVIDENCE**2 + (2.5 * clutter) ** 2))
    return np.stack(layers)


def _direction(vectors: np.ndarray) -> np.ndarray:
    """The layer of evidence for each vector, given as a complex number."""
    return np.asarray(np.round(np.angle(vectors) / np.pi * DIRECTIONS).astype(np.int32) % DIRECTIONS)


def _sampled(evidence: np.ndarray, direction: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    _, height, width = evidence.shape
    inside = (x > 0) & (x < width - 1) & (y > 0) & (y < height - 1)
    return np.where(inside, evidence.take((direction * height + y) * width + x, mode="clip"), np.float32(-0.5))


def evenly_spaced(outline: np.ndarray) -> np.ndarray:
    """Points at even distances along an outline, as complex numbers."""
    points = np.append(outline, outline[:1], 0) @ (1, 1j)
    walked = np.append(0, np.abs(np.diff(points)).cumsum())
    return np.asarray(np.interp(np.linspace(0, walked[-1], 2 * RAYS, endpoint=False), walked, points))


def evidence_along(evidence: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """The evidence at even distances along an outline, each taken within a pixel or so of it."""
    even = evenly_spaced(outline)
    heading = np.roll(even, -1) - np.roll(even, 1)
    beside = even + np.outer((-1, 0, 1), 1j * heading / (np.abs(heading) + 1e-9))
    x, y = (np.round(each).astype(np.int32) for each in (beside.real, beside.imag))
    return np.asarray(_sampled(evidence, _direction(heading), x, y).max(0).clip(0))


@cache
def _segments() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The direction of each segment, by its ray, step and last radius, and the x and y of its middle."""
    turns = np.exp(2j * np.pi * np.arange(RAYS) / RAYS)
    ends = turns[:, None, None] * RADII
    starts = np.roll(ends, 1, 0) * np.exp(-RADIUS_STEP * STEPS)[:, None]
    middles = (starts + ends) / 2
    return _direction(ends - starts), np.round(middles.real).astype(np.int32), np.round(middles.imag).astype(np.int32)


def _best_loop(gains: np.ndarray) -> np.ndarray:
    """The index of the radius on each ray, for the path that gains most. It overlaps its own start, to close well."""
    lead, (_, steps, radii) = RAYS // 4, gains.shape
    earlier = np.arange(radii) - STEPS[:, None]
    sources = np.arange(steps)[:, None] * radii + earlier.clip(0, radii - 1)
    totals = [np.zeros((steps, radii), np.float32)]
    for ray in range(-lead, RAYS + lead):
        bent = np.maximum(totals[-1], totals[-1].max(0) - CORNER_COST)
        for reach in (1, 2):
            costs = bent - BEND_COST * reach**2
            np.maximum(bent[reach:], costs[:-reach], out=bent[reach:])
            np.maximum(bent[:-reach], costs[reach:], out=bent[:-reach])
        totals.append(bent.take(sources) + gains[ray % RAYS])
    step, radius = divmod(int(totals[-1].argmax()), radii)
    path = []
    for total in reversed(totals[:-1]):
        path.append(radius)
        radius = min(max(earlier[step, radius], 0), radii - 1)
        change = np.abs(STEPS - STEPS[step])
        step = int(
            (total[:, radius] - np.where(change > 3, CORNER_COST, BEND_COST * (2 * change - 1).clip(0))).argmax()
        )
    return np.array(path[::-1][lead:-lead])


def outlines_around(evidence: np.ndarray, centre: tuple[float, float]) -> Iterator[np.ndarray]:
    """The best outline around a point, then the best around that one, and so on. Each is an array of (x, y)."""
    direction, x, y = _segments()
    left, top = round(centre[0]), round(centre[1])
    gains = _sampled(evidence, direction, x + left, y + top)
    angles = 2 * np.pi * np.arange(RAYS) / RAYS
    for _ in range(NESTED):
        path = _best_loop(gains)
        yield (RADII[path, None] * np.column_stack([np.cos(angles), np.sin(angles)]) + (left, top)).astype(np.float32)
        beyond = (RADII - RADII[path, None])[:, None]
        gains = np.where(beyond < -3, np.float32(FORBIDDEN), np.where(beyond < 2.5, gains * REUSED_EDGE, gains))
