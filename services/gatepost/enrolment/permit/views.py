"""A permit's artwork as the verifier would see it on some windshield."""

import random

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.enrolment.permit.artwork import trimmed
from gatepost.synthesis.camera import as_pixels, clouds, degraded, relit
from gatepost.synthesis.jitter import jittered
from gatepost.synthesis.stickers import stick
from gatepost.vision.picture import Pixels, crop
from gatepost.vision.views import STICKER

MAX_TURN = 12
"""The most degrees by which a slanted permit is turned. Chosen by judgement."""
MAX_LEAN = 0.4
"""The most that its top is shifted sideways, as a share of its height. Chosen by judgement."""


def _drawn_glass(side: int, rng: random.Random) -> Pixels:
    shades = [
        rng.uniform(10, 255) * np.array([rng.uniform(0.75, 1), rng.uniform(0.9, 1), rng.uniform(0.75, 1)]) for _ in "ab"
    ]
    field = clouds(rng, side, side, rng.choice([1, 2, 4, 12])) - 0.5
    mix = np.clip(field * rng.choice([0.3, 1, 6]) + rng.random(), 0, 1)
    glass = as_pixels(shades[0] + (shades[1] - shades[0]) * mix[..., None])
    if rng.random() < 0.3:  # A pillar or a wiper.
        start, end = (rng.randrange(side), 0), (rng.randrange(side), side)
        if rng.random() < 0.5:
            start, end = start[::-1], end[::-1]
        cv2.line(glass, start, end, (20, 20, 20), rng.randint(1, 6), cv2.LINE_AA)
    return glass


def on_glass(art: Pixels, rng: random.Random, real_glass: tuple[Pixels, Box] | None = None) -> Pixels:
    """A random crop of the artwork behind real or drawn glass, as the verifier would be shown it."""
    width = 14 * 2 ** rng.uniform(0, rng.choice([1, 1.2, 2])) * min(1.4, (art.shape[1] / art.shape[0]) ** 0.5)
    side = round(2.2 * width * max(1, art.shape[0] / art.shape[1]))
    glass = crop(*real_glass, (side, side)) if real_glass else _drawn_glass(side, rng)
    bare, box = glass.copy(), stick(glass, art, (side / 2, side / 2), width, rng)
    if rng.random() < 0.4:  # Sky in the glass washes the print out.
        wash = rng.uniform(0, 0.35)
        glass = np.asarray(cv2.addWeighted(glass, 1 - wash, cv2.blur(bare, (3, 3)), wash, 0), np.uint8)
    if rng.random() < 0.3:
        glass = relit(glass, rng, cast=0.05)
    return STICKER.cut(degraded(glass, rng, blur=0.8), jittered(box, rng, -0.1, 0.14))


def slanted(art: Pixels, rng: random.Random) -> Pixels:
    """The artwork as it leans at the side of a curved windshield, or when it was stuck on askew."""
    margin = max(art.shape[:2]) // 2
    padded = np.pad(art, ((margin, margin), (margin, margin), (0, 0)))
    centre = np.array(padded.shape[1::-1]) / 2
    pose = cv2.getRotationMatrix2D(tuple(centre), rng.uniform(-MAX_TURN, MAX_TURN), 1)
    pose[0, 1] += rng.uniform(-MAX_LEAN, MAX_LEAN)
    pose[:, 2] = centre - pose[:, :2] @ centre
    return trimmed(np.asarray(cv2.warpAffine(padded, pose, padded.shape[1::-1], flags=cv2.INTER_NEAREST), np.uint8))
