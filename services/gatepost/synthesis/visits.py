"""The same vehicle on another day, made from one photo of it."""

import math
import random

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, clouds, degraded, noise_source, relit
from gatepost.vision.picture import GREY, Pixels
from gatepost.vision.portrait import portrait_of, window_around
from gatepost.vision.quads import Quad, grown, projected, quad_of, straightened

SURROUNDINGS = (320, 216)
"""The size, in pixels, at which a portrait and its margins are changed. Chosen by judgement."""


def another_visit(pixels: Pixels, rng: random.Random) -> tuple[Pixels, np.ndarray]:
    """The photo as if from another angle and under other light, with the 3 by 3 matrix that moved it."""
    height, width = pixels.shape[:2]
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    centre, shift = corners.mean(0), np.array([rng.uniform(-0.04, 0.04), rng.uniform(-0.04, 0.04)])
    askew = np.array([[rng.uniform(-0.04, 0.04), rng.uniform(-0.04, 0.04)] for _ in corners])
    moved = (corners - centre) * rng.uniform(0.75, 1) + centre + (shift + askew) * (width, height)
    pose = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    image = cv2.warpPerspective(pixels, pose, (width, height), borderMode=cv2.BORDER_REPLICATE)
    shade = 1 - clouds(rng, height, width, rng.randint(2, 9))[..., None] * np.float32(rng.uniform(0, 0.35))
    sky = clouds(rng, height, width, rng.randint(3, 14))[..., None] * np.float32(rng.uniform(0, 25))
    return degraded(relit(as_pixels(image * shade + sky), rng, cast=0.06), rng, blur=1), pose


def _from_elsewhere(pixels: Pixels, plate: Quad, rng: random.Random) -> tuple[Pixels, Quad]:
    """The plate's surroundings from another viewpoint, in which the body shifts against the plate that juts from it."""
    around = grown(window_around(plate), 0.3, 0.5)
    width, height = SURROUNDINGS
    upright = quad_of(Box(0, 0, width, height))
    image = straightened(pixels, around, SURROUNDINGS)
    plate = projected(plate, cv2.getPerspectiveTransform(around, upright))
    (x, y), (across, down) = plate.mean(0), np.meshgrid(np.arange(width), np.arange(height))
    depth = ((across - x) / width) ** 2 * 3 + np.abs(down - y) / height
    across_from = x + (across - x) * rng.uniform(0.92, 1.08) + depth * width * rng.gauss(0, 0.07)
    down_from = y + (down - y) * 2 ** rng.gauss(0, 0.17) + depth * height * rng.gauss(0, 0.07)
    maps = across_from.astype(np.float32), down_from.astype(np.float32)
    moved = cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.uint8), plate + noise_source(rng).normal(0, 0.8, (4, 2)).astype(np.float32)


def _with_lights(pixels: Pixels, plate: Quad, rng: random.Random) -> Pixels:
    """The picture with shadows, reflections and, at times, a pair of lamps that are on."""
    height, width = pixels.shape[:2]
    shade = 1 - clouds(rng, height, width, rng.randint(2, 9)) * rng.uniform(0, 0.6)
    glow = clouds(rng, height, width, rng.randint(4, 20)) ** 6 * rng.uniform(0, 130)
    if rng.random() < 0.35:
        (x, y), apart, lamps = plate.mean(0), rng.uniform(0.2, 0.33) * width, np.zeros((height, width), np.float32)
        size, y = (rng.randint(6, 22), rng.randint(5, 12)), y - rng.uniform(0, 0.25) * height
        for side in (-1, 1):
            cv2.ellipse(lamps, (round(x + side * apart), round(y)), size, 0, 0, 360, (400,), -1)
        glow = glow + cv2.GaussianBlur(lamps, (0, 0), rng.uniform(1, 7))
    return as_pixels(pixels * shade[..., None] + glow[..., None] * (1, rng.uniform(0.8, 1), rng.uniform(0.6, 1)))


def _behind_an_arm(pixels: Pixels, rng: random.Random) -> Pixels:
    """The picture with a barrier's arm reaching in from one side."""
    image, (height, width) = pixels.copy(), pixels.shape[:2]
    start = np.array([rng.choice([0, width]), rng.uniform(0.25, 0.75) * height])
    arm = np.array([np.sign(1 - start[0]) * rng.uniform(0.25, 0.55) * width, rng.uniform(-0.1, 0.1) * height])
    white, stripe = (rng.randint(190, 255),) * 3, rng.choice([(200, 30, 30), (230, 190, 20), (240, 240, 240)])
    thickness = rng.randint(5, 14)
    for share, colour in ((1, white), (rng.uniform(0.3, 0.8), stripe), (rng.uniform(0.1, 0.5), white)):
        cv2.line(image, start.astype(int).tolist(), (start + share * arm).astype(int).tolist(), colour, thickness)
    return image


def _cut_by_the_frame(pixels: Pixels, plate: Quad, rng: random.Random) -> Pixels:
    """The picture with all beyond a line grey, as a portrait is where it leaves the frame."""
    angle = rng.choice([0, 0.5, 0.5, 1, 1.5, 1.5, 1.5]) * math.pi + rng.gauss(0, 0.08)
    outwards = np.array([math.cos(angle), math.sin(angle)])
    nearest, farthest = ((quad @ outwards).max() for quad in (plate, window_around(plate)))
    down, across = np.ogrid[: pixels.shape[0], : pixels.shape[1]]
    beyond = across * outwards[0] + down * outwards[1] > nearest + rng.uniform(0.1, 1) * (farthest - nearest)
    return as_pixels(np.where(beyond[..., None], GREY, pixels))


def in_infrared(pixels: Pixels, rng: random.Random) -> Pixels:
    """The picture without colour. Paints reflect infrared in their own ways, so each channel's weight is random."""
    weights = noise_source(rng).dirichlet([2, 1, 1])
    levels = (pixels @ weights / 255) ** (2 ** rng.uniform(-0.7, 0.7)) * rng.uniform(170, 270)
    grain = noise_source(rng).normal(0, rng.uniform(0, 5), levels.shape)
    return np.repeat(as_pixels(levels + grain)[..., None], 3, 2)


def another_portrait(pixels: Pixels, plate: Quad, rng: random.Random, colourless: bool = False) -> Pixels:
    """The portrait of a photo's vehicle, as a gate's camera might take it on another day."""
    image, plate = _from_elsewhere(pixels, plate, rng)
    image = _with_lights(image, plate, rng)
    if rng.random() < 0.35:
        image = _behind_an_arm(image, rng)
    image = degraded(relit(image, rng, cast=0.06), rng, blur=1)
    if colourless:
        image = in_infrared(image, rng)
    return portrait_of(_cut_by_the_frame(image, plate, rng) if rng.random() < 0.35 else image, plate)
