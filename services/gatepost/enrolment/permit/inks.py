"""Copies of a permit in the colours that still count as its own, and in those that do not."""

import random

import cv2
import numpy as np

from gatepost.enrolment.permit.colours import lab
from gatepost.synthesis.camera import as_pixels
from gatepost.synthesis.stickers import WHITE, Colour, random_colour
from gatepost.vision.picture import Pixels

MIN_COLOUR_DISTANCE = 22
"""The distance in CIELAB's a and b beyond which a colour is another one.

Chosen as well beyond what tinted glass does.
"""
MIN_OTHER_HUE = 42
"""The degrees of hue that must part two strong colours. A photo errs by up to about 25."""
MIN_HUED_CHROMA = 12
"""The CIELAB chroma below which a colour counts as white or grey. Chosen by judgement."""
MAX_DEEPENING = 2.2
"""How many times its chroma a colour may have, and still be the same hue's ink. Chosen by judgement."""
MAX_PALE_CHROMA = 30
"""The CIELAB chroma up to which a colour is pale, and is taught against its near neighbours. Chosen by judgement."""
SKY_HUES = (225, 285)
"""The CIELAB hues of the sky, in degrees."""
NEAR_MISS = (1.0, 1.6)
"""How far away the wrong colours that are hardest to tell are, in multiples of the least that is another colour."""
MAX_TRIES = 200
"""How often a random colour is drawn before a simpler one is taken. Chosen by judgement."""
MAX_FADING = 0.45
"""The largest share of its ink that the sun may take from a permit that still counts. Chosen by judgement."""
BLEACHED = (250, 247, 236)
"""The colour to which ink fades, which is that of old paper."""
MIN_FADED_CHROMA = 18
"""The CIELAB chroma that fading must leave, or a pale permit would be taught to pass as a white one."""
HUE_ERROR = 16
"""The most degrees by which a picture's hues are taken to be off. Nine in ten simulated photos are within 13."""
MAX_CAST = 10
"""The most CIELAB chroma that yellowed paper or a picture's white balance adds. Chosen by judgement."""
CAST_HUES = (-20, 190)
"""The hues of that cast, in degrees: all but the blues, which the simulated glass adds already."""
CHROMA_ERROR = (0.85, 1.5)
"""The range of a permit's chroma, in multiples of its picture's, which reflections wash out. By judgement."""


def _rgb(values: np.ndarray) -> Pixels:
    return as_pixels(255 * cv2.cvtColor(np.float32(values).reshape(-1, 1, 3), cv2.COLOR_LAB2RGB)).reshape(values.shape)


def _chroma(colour: np.ndarray | Colour) -> complex:
    """A colour's a and b as one number, whose length is its chroma and whose angle is its hue."""
    return complex(*lab(np.array(colour))[1:])


def another_colour(old: Colour, rng: random.Random) -> Colour:
    """A random colour that is plainly not the old one."""
    while True:
        new = WHITE if rng.random() < 0.1 else random_colour(rng, (0.15, 1))
        if abs(_chroma(old) - _chroma(new)) > MIN_COLOUR_DISTANCE:
            return new


def _is_another_ink(old: Colour, new: Colour) -> bool:
    """Whether a colour is more than the old one faded, or badly photographed."""
    was, now = _chroma(old), _chroma(new)
    same_hue = min(abs(was), abs(now)) > MIN_HUED_CHROMA and abs(np.angle(now / was, deg=True)) < MIN_OTHER_HUE
    return abs(now - was) > MIN_COLOUR_DISTANCE and not (same_hue and abs(now) < MAX_DEEPENING * abs(was))


def _near_miss(old: Colour, rng: random.Random) -> Colour:
    """For a pale colour, one that is only just another. Half are bluer, as sky in the glass makes those the hardest."""
    if abs(_chroma(old)) > MAX_PALE_CHROMA:
        return another_colour(old, rng)
    hue = rng.uniform(*rng.choice([SKY_HUES, (0, 360)]))
    step = MIN_COLOUR_DISTANCE * rng.uniform(*NEAR_MISS) * np.exp(1j * np.radians(hue))
    return tuple(_rgb(lab(np.array(old)) + np.array([rng.uniform(-20, 0), step.real, step.imag])).tolist())


def without_print(rgba: Pixels, rng: random.Random) -> Pixels:
    """A plain sticker in the permit's colours, as a tax disc may be. It is often round, or has a white rim."""
    height, width = (mask := rgba[..., 3]).shape
    weighted = np.dstack([rgba[..., :3], np.ones_like(mask)]) * (mask[..., None] / np.float32(255))
    small = cv2.resize(weighted, (rng.randint(1, 4), rng.randint(1, 4)), interpolation=cv2.INTER_AREA)
    blurred = cv2.resize(small, (width, height))
    rgb = blurred[..., :3] / (blurred[..., 3:] + 1e-4)
    rgb += (255 - rgb) * rng.uniform(0, 0.5)
    if rng.random() < 0.6:
        cv2.ellipse(mask := np.zeros_like(mask), ((width / 2, height / 2), (width, height), 0), (255,), -1)
    if rng.random() < 0.5:
        depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        rgb[depth < rng.uniform(0.03, 0.12) * max(mask.shape)] = WHITE
    return np.dstack([as_pixels(rgb), mask])


def recoloured(rgba: Pixels, rng: random.Random, slightly: bool = False) -> Pixels:
    """The permit as last year's might be, with one of its main colours swapped for another."""
    rgb, shown = rgba[..., :3].astype(np.float32), rgba[rgba[..., 3] > 127][:, :3].astype(np.float32)
    for _ in range(MAX_TRIES):
        old = shown[rng.randrange(len(shown))]
        new = (_near_miss if slightly else another_colour)(tuple(old), rng)
        if _is_another_ink(tuple(old), new) and np.mean(np.linalg.norm(shown - old, axis=1) < 60) > 0.2:
            nearness = np.clip(1.3 - np.linalg.norm(rgb - old, axis=2, keepdims=True) / 130, 0, 1)
            return np.dstack([as_pixels(rgb + np.subtract(new, old) * nearness), rgba[..., 3]])
    return np.dstack([255 - rgba[..., :3], rgba[..., 3]])


def reprinted(rgba: Pixels, rng: random.Random) -> Pixels:
    """The permit as another copy may look, given that neither a photo nor a printer keeps colours exactly."""
    values = lab(rgba[..., :3])
    error = rng.uniform(*CHROMA_ERROR) * np.exp(1j * np.radians(rng.uniform(-HUE_ERROR, HUE_ERROR)))
    cast = rng.uniform(0, MAX_CAST) * np.exp(1j * np.radians(rng.uniform(*CAST_HUES)))
    chroma = (values[..., 1] + 1j * values[..., 2]) * error + cast
    # Deeper ink is darker too, while white stays white.
    lightness = values[..., 0] - (abs(error) - 1) * np.minimum(np.abs(chroma), 100 - values[..., 0]) / 2
    return np.dstack([_rgb(np.dstack([lightness, chroma.real, chroma.imag])), rgba[..., 3]])


def faded(rgba: Pixels, rng: random.Random) -> Pixels:
    """The permit after some time in the sun. A pale one fades only as far as it can be told from white."""
    chroma = abs(_chroma(np.median(rgba[rgba[..., 3] > 127][:, :3], 0)))
    most = np.clip(1 - MIN_FADED_CHROMA / chroma, 0, MAX_FADING) if chroma > MIN_HUED_CHROMA else MAX_FADING
    shares = most * rng.uniform(0.3, 1) * np.array([rng.uniform(0.85, 1.15) for _ in "rgb"])  # Some inks go sooner.
    return np.dstack([as_pixels(rgba[..., :3] + shares * (np.array(BLEACHED) - rgba[..., :3])), rgba[..., 3]])
