"""Measures a frame's light and a vehicle's paint."""

import cv2
import numpy as np

from gatepost.domain.analysis import Permit, Sticker
from gatepost.domain.geometry import Box
from gatepost.vision.picture import Pixels, bounds, crop

CELLS = (48, 36)
"""The grid, across and down, on which a picture's colour is measured. Chosen by judgement."""
MIN_COLOUR = 3.0
"""The chroma, in levels of 255, that a tenth of a frame's cells must reach beyond its tint for it to have colour.

Real infrared frames reach 2.1. So do 2% of real colour frames, which show a grey car on asphalt.
"""
MIN_PATCH_COLOUR = 10
"""The chroma that a quarter of a small patch must reach, where noise averages out less. Chosen by judgement."""
DARK = 60
"""The mean green level, of 255, below which a frame is dark. Chosen by judgement."""
PAINT_PANEL = Box(0.15, 0.36, 0.85, 0.52)
"""Where the bonnet or boot lid is, in shares of the vehicle's box. Chosen by judgement."""


def _cells(pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's brightness, as its first three powers, and its chroma. A median takes out burnt-in lines and text."""
    sparse = cv2.resize(pixels, (4 * CELLS[0], 4 * CELLS[1]), interpolation=cv2.INTER_NEAREST)
    smooth = cv2.medianBlur(cv2.cvtColor(sparse, cv2.COLOR_RGB2YCrCb), 5)
    cells = cv2.resize(smooth, CELLS, interpolation=cv2.INTER_AREA).reshape(-1, 3)
    return np.vander(cells[:, 0] / 255, 3), cells[:, 1:] - 128.0


def _tint(brightness: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """The chroma that goes with each brightness, as infrared's cast does. A second fit leaves out the overlays."""
    off = np.hypot(*(chroma - brightness @ np.linalg.lstsq(brightness, chroma)[0]).T)
    plain = off <= np.quantile(off, 0.8)
    return np.asarray(np.linalg.lstsq(brightness[plain], chroma[plain])[0])


def is_colourless(pixels: Pixels) -> bool:
    """Whether a frame has no colour but a tint, noise and overlays, as infrared frames do."""
    brightness, chroma = _cells(pixels)
    return bool(np.quantile(np.hypot(*(chroma - brightness @ _tint(brightness, chroma)).T), 0.9) < MIN_COLOUR)


def shows_colour(pixels: Pixels, patch: Box) -> bool:
    """Whether a patch has a colour of its own in a frame that seems to have none."""
    brightness, chroma = _cells(crop(pixels, patch.intersection(bounds(pixels)), (8, 8)))
    beyond = np.hypot(*(chroma - brightness @ _tint(*_cells(pixels))).T)
    return bool(np.quantile(np.minimum(beyond, np.hypot(*chroma.T)), 0.75) >= MIN_PATCH_COLOUR)


def light_of(pixels: Pixels) -> tuple[bool, bool]:
    """Whether a frame is colourless, and whether it is dark."""
    return is_colourless(pixels), cv2.mean(cv2.resize(pixels, CELLS, interpolation=cv2.INTER_NEAREST))[1] < DARK


def lifted(pixels: Pixels) -> Pixels:
    """The picture with its shadows brightened."""
    return np.asarray(cv2.LUT(pixels, (255 * np.sqrt(np.arange(256) / 255)).astype(np.uint8)), np.uint8)


def _median_colour(pixels: Pixels, box: Box) -> str:
    panel = crop(pixels, box.intersection(bounds(pixels)), (24, 8))
    return "#" + bytes(np.median(panel.reshape(-1, 3), 0).astype(np.uint8)).hex()


def paint_of(pixels: Pixels, vehicle: Box) -> str:
    """The median colour of the bonnet or boot lid, as #rrggbb."""
    return _median_colour(pixels, vehicle.part(PAINT_PANEL))


def as_lit(
    pixels: Pixels, colourless: bool, stickers: list[Sticker], permits: list[Permit]
) -> tuple[list[Sticker], list[Permit]]:
    """The stickers with their colours, and the permits that can be trusted in this light.

    Last year's permit differs from this year's in colour alone, so none is verified that shows none. A grey car on
    asphalt may make a frame seem colourless, and then its permit's own colour counts.
    """
    if colourless:
        return stickers, [each for each in permits if shows_colour(pixels, Box(*each.box))]
    return [each.model_copy(update={"colour": _median_colour(pixels, Box(*each.box))}) for each in stickers], permits
