"""Takes the glass's tint and haze out of a photographed permit, since the gate sees it through glass only once."""

import cv2
import numpy as np
from scipy.fft import dctn, idctn

from gatepost.platform.errors import UserError
from gatepost.synthesis.camera import as_pixels
from gatepost.vision.picture import Pixels

PAPER_LEVEL = 245
"""The level, of 255, that white paper is given. Chosen by judgement."""
WHITEST_SHARE = 0.06
"""The share of a permit's pixels, the whitest, that are taken as its white if it has any. Chosen by judgement."""
MAX_GLASS_TINT = 20
"""The CIELAB chroma up to which green or blue is taken for white behind glass. Chosen on simulated photos."""
MAX_OTHER_TINT = 12
"""The chroma up to which any other hue is taken for white in coloured light. Chosen by judgement."""
GLASS_HUES = (130, 295)
"""The CIELAB hues, in degrees, of green glass to reflected sky. Chosen by judgement."""
DOUBTFUL_TINT = (0.6, 1.4)
"""Between these multiples of the limit, white and a pale colour cannot be told apart. Chosen by judgement."""
SAME_TINT = 0.5
"""The difference, in those multiples, below which a permit's paper is itself its whitest part. By judgement."""
SAME_LEVEL = 0.75
"""The share of the whitest part's level that such paper must reach. Chosen by judgement."""
MIN_WHITE_LEVEL = 60
"""The level, of 255, that each channel of a white must reach. Chosen by judgement."""
HAZE_SHARE = 0.7
"""The share of a permit's darkest level that is taken to be reflected light. Chosen by judgement."""
MAX_HAZE = 70
"""The most levels of 255 that are taken off as haze. Chosen by judgement."""
SHARP_STEP = 45
"""The step within three pixels, in levels of 255, from which an edge is print. Chosen on simulated photos."""
UNREFLECTED_SHARE = 0.3
"""The share of a permit, the least lit, that is taken to be free of reflections. Chosen by judgement."""
MAX_GAIN = 1.6
"""The most that a permit without any white is brightened. Chosen by judgement."""


def lab(rgb: np.ndarray) -> np.ndarray:
    """The CIELAB values of RGB levels, in the same shape."""
    levels = np.asarray(rgb, np.float32)
    return np.asarray(cv2.cvtColor(levels.reshape(-1, 1, 3) / 255, cv2.COLOR_RGB2LAB).reshape(levels.shape))


def _whitest(rgba: Pixels) -> np.ndarray:
    """The colour of a permit that is nearest to white."""
    shown = rgba[rgba[..., 3] > 127][:, :3]
    return np.asarray(np.median(shown[shown.min(1) >= np.quantile(shown.min(1), 1 - WHITEST_SHARE)], 0))


def _tint_of(colour: np.ndarray) -> float:
    """How far a colour is from white, as a multiple of the most that glass and light would make it."""
    if colour.min() < MIN_WHITE_LEVEL:
        return np.inf
    _, a, b = lab(colour * PAPER_LEVEL / colour.max())
    glassy = GLASS_HUES[0] <= np.degrees(np.arctan2(b, a)) % 360 <= GLASS_HUES[1]
    return float(np.hypot(a, b) / (MAX_GLASS_TINT if glassy else MAX_OTHER_TINT))


def _paper(rgba: Pixels) -> np.ndarray:
    """The permit's main colour, from its lighter half so that print does not count."""
    shown = rgba[rgba[..., 3] > 127][:, :3]
    return np.asarray(np.median(shown[shown.min(1) >= np.median(shown.min(1))], 0))


def _paper_is_whitest(rgba: Pixels) -> bool:
    paper, whitest = _paper(rgba), _whitest(rgba)
    return bool(abs(_tint_of(paper) - _tint_of(whitest)) < SAME_TINT and paper.min() > SAME_LEVEL * whitest.min())


def white_in(rgba: Pixels) -> np.ndarray | None:
    """The colour that a photo shows for the permit's white, if it has any. A border or print is likelier white."""
    white, limit = (_paper(rgba), 1.0) if _paper_is_whitest(rgba) else (_whitest(rgba), DOUBTFUL_TINT[1])
    return white if _tint_of(white) <= limit else None


def is_doubtful(rgba: Pixels) -> bool:
    """Whether the permit's paper may as well be white as a pale colour."""
    return DOUBTFUL_TINT[0] < _tint_of(_paper(rgba)) < DOUBTFUL_TINT[1] and _paper_is_whitest(rgba)


def corrected(rgba: Pixels, white: np.ndarray | None) -> Pixels:
    """The permit without haze, and with `white` made white. Without one, its hues stay as they are."""
    if white is not None and white.min() < MIN_WHITE_LEVEL:
        raise UserError("The point that was given as white is too dark or too strongly coloured to be white.")
    rgb = rgba[..., :3] * (1.0 if white is None else white.max() / white)
    darkest, brightest = np.percentile(rgb[rgba[..., 3] > 127], (1, 99))
    haze = min(darkest * HAZE_SHARE, MAX_HAZE)
    gain = PAPER_LEVEL / max(brightest - haze, 1)
    return np.dstack([as_pixels((rgb - haze) * (min(gain, MAX_GAIN) if white is None else gain)), rgba[..., 3]])


def without_reflections(rgba: Pixels) -> Pixels:
    """The permit with its sharp print alone. Reflections and shadows are soft, and differ on every windshield.

    It is Retinex: gentle slopes are dropped, and the picture is integrated again from the rest.
    """
    inside, rgb = rgba[..., 3] > 127, rgba[..., :3].astype(np.float32)
    steps = cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, np.ones((3, 3))).max(2)
    gentle = (cv2.dilate(steps, np.ones((2, 2))) < SHARP_STEP) & (cv2.erode(rgba[..., 3], np.ones((3, 3))) > 127)
    across, down = (np.diff(rgb, axis=axis, append=rgb.take([-1], axis)) * gentle[..., None] for axis in (1, 0))
    sources = np.diff(across, axis=1, prepend=0) + np.diff(down, axis=0, prepend=0)
    rows, columns = (2 * np.cos(np.pi * np.arange(count) / count) - 2 for count in rgba.shape[:2])
    soft = idctn(dctn(sources, axes=(0, 1)) / (rows[:, None, None] + columns[:, None] - 1e-6), axes=(0, 1))
    soft -= np.quantile(soft[inside], UNREFLECTED_SHARE, 0)
    return np.dstack([as_pixels(rgb - soft), rgba[..., 3]])
