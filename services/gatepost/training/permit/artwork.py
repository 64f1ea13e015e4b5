"""A permit cut out of its picture, and copies of it in the wrong colours."""

import random

import cv2
import numpy as np

from gatepost.errors import UserError
from gatepost.simulator.camera import as_pixels
from gatepost.simulator.stickers import WHITE, random_colour
from gatepost.vision.picture import Pixels, resized

KEPT_SIDE, SIDE, LEAST_SIDE = 512, 128, 12
PLAINLY_DIFFERENT = 22
"""In CIELAB's a and b: well beyond what tinted glass does to a colour."""


def _small(rgba: Pixels, side: int) -> Pixels:
    scale = min(1, side / max(rgba.shape[:2]))
    return resized(rgba, (max(1, round(rgba.shape[1] * scale)), max(1, round(rgba.shape[0] * scale))))


def _trimmed(rgba: Pixels) -> Pixels:
    x, y, width, height = cv2.boundingRect((rgba[..., 3] > 127).astype(np.uint8))
    return rgba[y : y + height, x : x + width]


def to_keep(rgba: Pixels) -> Pixels:
    """Without its transparent margin, and no larger than learning needs."""
    rgba = _trimmed(rgba)
    if min(rgba.shape[:2]) < LEAST_SIDE or max(rgba.shape[:2]) > 8 * min(rgba.shape[:2]):
        raise UserError(f"A permit must be at least {LEAST_SIDE} pixels on each side, and no thin strip.")
    if rgba[rgba[..., 3] > 127][:, :3].std(0).max() < 2:
        raise UserError("The picture is one flat colour, so there is no design to learn.")
    return _small(rgba, KEPT_SIDE)


def _foreground(rgb: Pixels) -> Pixels | None:
    """The outline of one solid thing that stands out from the picture's rim, if there is one."""
    height, width = rgb.shape[:2]
    regions = np.zeros((height, width), np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(
        rgb, regions, (1, 1, width - 2, height - 2), np.zeros((1, 65)), np.zeros((1, 65)), 4, cv2.GC_INIT_WITH_RECT
    )
    outlines, _ = cv2.findContours(regions & 1, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    largest = max(outlines, key=cv2.contourArea)
    hull, area = cv2.convexHull(largest), cv2.contourArea(largest)
    # Characters on plain paper stand out too, but they are several, and not solid.
    alone = area > 0.7 * sum(map(cv2.contourArea, outlines))
    if not alone or area < 0.04 * height * width or area < 0.85 * cv2.contourArea(hull):
        return None
    return np.asarray(cv2.fillConvexPoly(np.zeros_like(regions), hull, 255), np.uint8)


def readings(rgba: Pixels) -> list[Pixels]:
    """What the permit may be. Without transparency, the rim may be its own border, or paper or glass around it."""
    whole = _small(rgba, SIDE)
    if whole[..., 3].min() < 128:
        return [whole]
    mask = _foreground(np.ascontiguousarray(whole[..., :3]))
    if mask is None:
        return [whole]
    alone = _trimmed(np.dstack([whole[..., :3], mask]))
    return [alone, alone, whole] if alone.size > 0.4 * whole.size else [alone]


def _lab(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(np.asarray(rgb, np.float32).reshape(-1, 1, 3) / 255, cv2.COLOR_RGB2LAB)[:, 0]


def recoloured(rgba: Pixels, rng: random.Random) -> Pixels:
    """Last year's permit: one of its main colours swapped for another."""
    rgb, shown = rgba[..., :3].astype(np.float32), rgba[rgba[..., 3] > 127][:, :3].astype(np.float32)
    for _ in range(200):
        old = shown[rng.randrange(len(shown))]
        new = np.array(WHITE if rng.random() < 0.1 else random_colour(rng, (0.15, 1)), np.float32)
        main = np.mean(np.linalg.norm(shown - old, axis=1) < 60) > 0.2
        if main and np.linalg.norm((_lab(old) - _lab(new))[0, 1:]) > PLAINLY_DIFFERENT:
            nearness = np.clip(1.3 - np.linalg.norm(rgb - old, axis=2, keepdims=True) / 130, 0, 1)
            return np.dstack([as_pixels(rgb + (new - old) * nearness), rgba[..., 3]])
    return np.dstack([255 - rgba[..., :3], rgba[..., 3]])
