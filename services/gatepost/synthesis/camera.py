"""Simulates what light, lens and compression do to a picture."""

import random

import cv2
import numpy as np

from gatepost.vision.picture import Pixels


def as_pixels(values: np.ndarray) -> Pixels:
    return np.asarray(np.clip(values, 0, 255), np.uint8)


def noise_source(rng: random.Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(32))


def clouds(rng: random.Random, height: int, width: int, cells: int = 4) -> np.ndarray:
    """A smooth random field from 0 to 1."""
    coarse = noise_source(rng).random((max(2, cells * height // width), cells + 1), np.float32)
    return np.clip(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), 0, 1)


def compressed(pixels: Pixels, quality: int) -> Pixels:
    """The picture after a round trip through JPEG."""
    order = slice(None, None, -1) if pixels.ndim == 3 else slice(None)
    data = cv2.imencode(".jpg", pixels[..., order], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.ascontiguousarray(np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED), np.uint8)[..., order])


def relit(pixels: Pixels, rng: random.Random, cast: float = 0.1) -> Pixels:
    """The picture with another exposure, contrast and white balance."""
    levels = (np.arange(256, dtype=np.float32) / 255) ** (2 ** rng.uniform(-0.6, 0.7))
    gain, veil = rng.uniform(0.5, 1.3), rng.choice([0, 0, rng.uniform(-0.05, 0.25)])
    tints = [1 + rng.uniform(-cast, cast) for _ in range(3 if pixels.ndim == 3 else 1)]
    table = np.stack([255 * (levels * gain * tint * (1 - veil) + veil) for tint in tints], -1)
    return np.asarray(cv2.LUT(pixels, as_pixels(table)[None]), np.uint8)


def degraded(pixels: Pixels, rng: random.Random, blur: float = 1.2) -> Pixels:
    """The picture with some of these at random: soft focus, motion, sharpening, sensor noise and JPEG."""
    result: np.ndarray = pixels
    probability = rng.random()
    if probability < 0.35:
        result = cv2.GaussianBlur(result, (0, 0), rng.uniform(0.3, blur))
    elif probability < 0.45:
        length = rng.randint(2, round(3 * blur))
        result = cv2.blur(result, rng.choice([(length, 1), (1, length)]))
    elif probability < 0.6:
        result = cv2.addWeighted(result, 1.7, cv2.GaussianBlur(result, (0, 0), 1.0), -0.7, 0)
    if rng.random() < 0.35:
        reach = rng.randint(2, 12)
        grain = noise_source(rng).integers(-reach, reach + 1, result.shape, np.int16)
        result = as_pixels(result + grain)
    return compressed(result, rng.randint(35, 92)) if rng.random() < 0.5 else result
