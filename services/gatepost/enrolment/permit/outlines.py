"""Judges which of the outlines in a photo is the permit that the photographer aimed at."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.enrolment.permit.tracing import edge_evidence, evenly_spaced, evidence_along, outlines_around
from gatepost.vision.picture import Pixels

CENTRES = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
"""The points around which outlines are traced, in steps from the middle of the picture."""
CENTRE_STEP = 0.15
"""The length of one such step, as a share of the picture's side. Chosen by judgement."""
RETRACED = 4
"""The number of outlines that are traced again from their own centres. Chosen by judgement."""
JOINED = 8
"""The number of outlines that are joined in pairs, since a band cuts a permit in two. Chosen by judgement."""
SAME_IOU = 0.85
"""The overlap (IoU) of their boxes from which two outlines are of one thing. Chosen by judgement."""
ASYMMETRY_COST = 3.0
"""The evidence that an outline loses for each unit of asymmetry. Chosen on simulated photos."""
HOLLOW_COST = 0.7
"""The evidence that it loses for each share of its convex hull that it leaves out. Chosen on simulated photos."""
SIZE_GAIN = 0.1
"""What an outline gains in rank for each natural logarithm of its area. Chosen on simulated photos."""
OFF_CENTRE_COST = 3.0
"""What it loses for each square of its distance from the middle, in picture sides. Chosen on simulated photos."""
BORDER_IOU = 0.75
"""The overlap (IoU) of their boxes from which an outline around another is its border. Chosen by judgement."""
BORDER_QUALITY = 0.1
"""How much worse the outside of a border may be than its inside. Chosen on simulated photos."""
BORDER_GAIN = 1.5
"""What it gains in rank for each natural logarithm of its area. Chosen on simulated photos."""
ENCLOSED_SHARE = 0.97
"""The share of a box that must be in another for that to be around it. Chosen by judgement."""


@dataclass(frozen=True)
class Outline:
    """A closed outline in a picture."""

    points: np.ndarray
    """The x and y of each point, in pixels."""
    quality: float
    """How like the edge of a sticker it is: 1 for an unbroken edge around a convex, symmetrical shape."""
    share: float
    """Its area, as a share of the picture's."""
    off_centre: float
    """The distance of its centre from the middle of the picture, in picture sides."""

    @property
    def box(self) -> Box:
        return box_of(self.points)

    @property
    def rank(self) -> float:
        """Among good outlines, the permit's is large and central. A field in it or a neighbour is not both."""
        return float(self.quality + SIZE_GAIN * np.log(self.share) - OFF_CENTRE_COST * self.off_centre**2)


def box_of(points: np.ndarray) -> Box:
    return Box(*points.min(0).tolist(), *points.max(0).tolist())


def mask_of(points: np.ndarray, pixels: Pixels) -> Pixels:
    """A mask of the picture's size that is 255 inside the points."""
    return np.asarray(cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [points.round().astype(np.int32)], 255))


def _centre(points: np.ndarray) -> tuple[float, float]:
    moments = cv2.moments(points)
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


def _asymmetry(points: np.ndarray) -> float:
    """How far a shape is from its best mirror image, as a share of its radius, however slanted the view of it is."""
    moments, even = cv2.moments(points), evenly_spaced(points) - complex(*_centre(points))
    spreads, axes = np.linalg.eigh([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    round_ = (np.column_stack([even.real, even.imag]) @ axes / np.sqrt(np.abs(spreads) + 1e-9)) @ (1, 1j)
    rays = np.arange(len(even))
    radii = np.interp(2 * np.pi * rays / len(rays), np.angle(round_), np.abs(round_), period=2 * np.pi)
    return float(np.sqrt(np.square(radii - radii[rays[:, None] - rays]).mean(1).min()) / radii.mean())


def _judged(evidence: np.ndarray, points: np.ndarray) -> Outline:
    (_, height, width), area, (x, y) = evidence.shape, cv2.contourArea(points), _centre(points)
    hollow = 1 - area / cv2.contourArea(cv2.convexHull(points))
    quality = evidence_along(evidence, points).mean() - ASYMMETRY_COST * _asymmetry(points) - HOLLOW_COST * hollow
    return Outline(points, float(quality), area / width / height, float(np.hypot(x / width - 0.5, y / height - 0.5)))


def _distinct(outlines: Sequence[Outline]) -> list[Outline]:
    """The best outline of each thing, best first."""
    kept: list[Outline] = []
    for outline in sorted(outlines, key=lambda each: -each.quality):
        if all(outline.box.iou(each.box) < SAME_IOU for each in kept):
            kept.append(outline)
    return kept


def outlines_in(rgb: Pixels) -> list[Outline]:
    """The outlines around the middle of a picture of at most `tracing.SIDE` pixels, by their rank."""
    evidence, size = edge_evidence(rgb), np.array(rgb.shape[1::-1])

    def traced(centres: Sequence[tuple[float, float]]) -> list[Outline]:
        return [_judged(evidence, points) for centre in centres for points in outlines_around(evidence, centre)]

    found = traced([tuple(size * (0.5 + CENTRE_STEP * np.array(steps))) for steps in CENTRES])
    found += traced([_centre(each.points) for each in _distinct(found)[:RETRACED]])
    for one, other in combinations(_distinct(found)[:JOINED], 2):
        found.append(_judged(evidence, cv2.convexHull(np.vstack([one.points, other.points]))[:, 0]))
    return sorted(found, key=lambda each: -each.rank)


def with_its_border(inner: Outline, outlines: Sequence[Outline]) -> Outline:
    """The outside of this outline's border, or else itself. A dark border is plainer against paper than glass."""
    around = [
        each
        for each in outlines
        if each.quality >= inner.quality - BORDER_QUALITY and each.box.iou(inner.box) > BORDER_IOU
        if each.box.intersection(inner.box).area > ENCLOSED_SHARE * inner.box.area
    ]
    return max(around, key=lambda each: each.rank + BORDER_GAIN * np.log(each.share))
