"""Draws cut-outs beside their pictures, for a manager who works without the console."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from gatepost.enrolment.permit.photo import CutOut
from gatepost.vision.picture import Pixels, encoded, no_larger_than

PANEL = (640, 480)
"""The size at which a picture or a cut-out is drawn, in pixels. Chosen by judgement."""
GLASS = (70, 76, 84)
"""The colour behind them."""
MARK = (255, 214, 0, 255)
"""The colour of the outline."""


def _panel(rgba: Pixels) -> Pixels:
    panel, fitted = Image.new("RGB", PANEL, GLASS), ImageOps.pad(Image.fromarray(rgba), PANEL, color=(0, 0, 0, 0))
    panel.paste(fitted, mask=fitted)
    return np.asarray(panel)


def side_by_side(picture: Pixels, cut: CutOut) -> Pixels:
    """The RGBA picture with the permit's outline, and beside it the permit as it is learned."""
    small = no_larger_than(picture, max(PANEL)).copy()
    points = (cut.outline * small.shape[1] / picture.shape[1]).round().astype(np.int32)
    cv2.polylines(small, [points], True, MARK, 2, cv2.LINE_AA)
    return np.hstack([_panel(small), _panel(cut.rgba)])


def write_sheet(rows: list[Pixels], path: Path) -> None:
    path.write_bytes(encoded(np.vstack(rows), "PNG"))
