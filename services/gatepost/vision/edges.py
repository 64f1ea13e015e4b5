"""A portrait's histograms of oriented gradients.

DINOv2's pooled features say what is there, and these say where. Lamps and reflections disturb the two differently.
"""

import cv2
import numpy as np

from gatepost.inference.runtime import Floats
from gatepost.vision.picture import GREY, Pixels, in_grey

STEP = 7
"""The side of half a cell, in pixels. It divides both sides of a portrait. Chosen by judgement."""
ORIENTATIONS = 8
"""The bins of each cell's histogram. Chosen by judgement."""


def edges_of(portrait: Pixels) -> Floats:
    """How strongly each cell's edges run in each direction. The grey that masks a part has no edge of its own."""
    levels = np.sqrt(in_grey(portrait), dtype=np.float32)
    strength, angle = cv2.cartToPolar(cv2.Sobel(levels, -1, 1, 0), cv2.Sobel(levels, -1, 0, 1))
    strength[cv2.dilate(cv2.inRange(portrait, np.array(GREY), np.array(GREY)), np.ones((3, 3))) > 0] = 0
    rows, columns = (side // STEP for side in levels.shape)
    cell = np.add.outer(np.arange(levels.shape[0]) // STEP * columns, np.arange(levels.shape[1]) // STEP)
    bins = cell * ORIENTATIONS + (angle * (ORIENTATIONS / np.pi) + 0.5).astype(int) % ORIENTATIONS
    halves = np.bincount(bins.ravel(), strength.ravel(), rows * columns * ORIENTATIONS).reshape(rows, columns, -1)
    cells = cv2.GaussianBlur(halves, (3, 3), 0).reshape(rows // 2, 2, columns // 2, 2, -1).sum((1, 3))
    contrast = np.linalg.norm(cells, axis=-1, keepdims=True)
    return np.asarray(np.sqrt(cells / (contrast + contrast.mean() / 2 + 1e-6)).ravel(), np.float32)
