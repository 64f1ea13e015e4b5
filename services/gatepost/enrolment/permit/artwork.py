"""A permit cut out of its picture, and copies of it with other serial numbers."""

import random
import string

import cv2
import numpy as np
from PIL import Image, ImageDraw

from gatepost.domain.geometry import Box
from gatepost.platform.errors import UserError
from gatepost.synthesis.lettering import StrokeStyle
from gatepost.synthesis.stickers import Colour, write
from gatepost.vision.picture import Pixels, bounds, no_larger_than

KEPT_SIDE = 512
"""The longest side at which a permit's picture is stored, in pixels. Chosen by judgement."""
SIDE = 128
"""The longest side at which it is learned from, in pixels. Chosen by judgement."""
MIN_SIDE = 12
"""The shortest side that a permit's picture may have, in pixels. Chosen by judgement."""
MAX_ASPECT = 8
"""The most times that a permit may be longer than it is wide. Chosen by judgement."""
MIN_CONTRAST = 2
"""The standard deviation, in levels of 255, below which a picture is one flat colour. Chosen by judgement."""


def trimmed(rgba: Pixels) -> Pixels:
    x, y, width, height = cv2.boundingRect((rgba[..., 3] > 127).astype(np.uint8))
    return rgba[y : y + height, x : x + width]


def to_keep(rgba: Pixels) -> Pixels:
    """A permit's picture as it is stored: trimmed, and no larger than learning needs.

    Raises UserError if it is no use.
    """
    cut_out, rgba = rgba[..., 3].min() < 128, trimmed(rgba)
    if min(rgba.shape[:2]) < MIN_SIDE or max(rgba.shape[:2]) > MAX_ASPECT * min(rgba.shape[:2]):
        raise UserError(f"A permit must be at least {MIN_SIDE} pixels on each side, and no thin strip.")
    if rgba[rgba[..., 3] > 127][:, :3].std(0).max() < MIN_CONTRAST:
        raise UserError("The picture is one flat colour, so there is no design to learn.")
    # A sliver of margin says that all of the rest is the permit, its border too.
    return np.pad(no_larger_than(rgba, KEPT_SIDE), ((int(cut_out),) * 2, (0, 0), (0, 0)))


def foreground(rgb: Pixels, around: Box) -> Pixels | None:
    """The mask of one solid thing in that box which stands out from what is outside it, if there is one."""
    height, width = rgb.shape[:2]
    regions = np.zeros((height, width), np.uint8)
    cv2.setRNGSeed(0)
    x0, y0, x1, y1 = around.intersection(Box(1, 1, width - 1, height - 1)).rounded()
    cv2.grabCut(
        rgb, regions, (x0, y0, x1 - x0, y1 - y0), np.zeros((1, 65)), np.zeros((1, 65)), 4, cv2.GC_INIT_WITH_RECT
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
    """The cut-outs that may be the permit.

    Without transparency, the rim may be its border, or paper or glass around it.
    """
    whole = no_larger_than(rgba, SIDE)
    if rgba[..., 3].min() < 128:
        return [whole]
    mask = foreground(np.ascontiguousarray(whole[..., :3]), bounds(whole))
    if mask is None:
        return [whole]
    alone = trimmed(np.dstack([whole[..., :3], mask]))
    return [alone, whole] if alone.size > 0.4 * whole.size else [alone]


def rows_of_characters(rgba: Pixels) -> list[tuple[Box, Colour, Colour, int]]:
    """Where a serial number may be: each row's place, ink, paper and length."""
    grey, rows = cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY), []
    threshold, _ = cv2.threshold(grey[rgba[..., 3] > 127], 0, 255, cv2.THRESH_OTSU)
    for marks in (grey <= threshold, grey > threshold):
        _, _, stats, _ = cv2.connectedComponentsWithStats((marks & (rgba[..., 3] > 127)).astype(np.uint8))
        blobs = [Box(x, y, x + wide, y + tall) for x, y, wide, tall, _ in stats[1:].tolist()]
        blobs = [blob for blob in blobs if 0.08 < blob.height / len(grey) < 0.8 and blob.width < 2.2 * blob.height]
        while blobs:
            first = blobs[0]
            row = [each for each in blobs if abs(each.y0 - first.y0) + abs(each.y1 - first.y1) < 0.35 * first.height]
            blobs = [each for each in blobs if each not in row]
            (x0, y0), (x1, y1) = np.min(row, 0)[:2].tolist(), np.max(row, 0)[2:].tolist()
            inked, patch = marks[y0:y1, x0:x1], rgba[y0:y1, x0:x1, :3]
            if len(row) >= 2 and 0.15 < inked.mean() < 0.8:
                ink, paper = (tuple(np.median(patch[where], 0).astype(int).tolist()) for where in (inked, ~inked))
                rows.append((Box(x0, y0, x1, y1), ink, paper, max(len(row), round((x1 - x0) / (y1 - y0)))))
    return rows


def renumbered(rgba: Pixels, rng: random.Random) -> Pixels:
    """The same design with another serial number."""
    image = Image.fromarray(rgba[..., :3])
    for box, ink, paper, length in rows_of_characters(rgba):
        if rng.random() < 0.6:
            ImageDraw.Draw(image).rectangle(Box(box.x0 - 1, box.y0 - 1, box.x1, box.y1), paper)
            style = StrokeStyle(rng.uniform(0.5, 0.7), rng.uniform(0.11, 0.2), 0.3, rng.randrange(100))
            write(image, "".join(rng.choices(string.digits, k=length)), box, ink, style)
    return np.dstack([np.asarray(image), rgba[..., 3]])
