"""Draws what hides a sticker or passes for one: reflections, tint, rain, night, and daylight through the cabin."""

import random

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, clouds, noise_source
from gatepost.synthesis.stickers import random_artwork, stick
from gatepost.vision.picture import Pixels, bounds, crop


def towards(pixels: Pixels, colour: np.ndarray, cover: np.ndarray) -> None:
    """Blends the pixels, in place, with a colour or a picture by the share that `cover` gives each."""
    x, y, width, height = cv2.boundingRect((cover > 0).view(np.uint8))
    if width:
        covered = np.s_[y : y + height, x : x + width]
        share = cover[covered].astype(np.float32)
        layer = colour[covered] if colour.ndim == 3 else np.tile(as_pixels(colour), (height, width, 1))
        pixels[covered] = cv2.blendLinear(layer, pixels[covered], share, 1 - share)


def _daylight(rng: random.Random) -> np.ndarray:
    return np.array([rng.uniform(190, 255), rng.uniform(220, 255), rng.uniform(220, 255)], np.float32)


def _part_of(street: Pixels, shape: tuple[int, ...], rng: random.Random) -> Pixels:
    share = rng.uniform(0.4, 1)
    x, y = rng.uniform(0, 1 - share), rng.uniform(0, 1 - share)
    return crop(street, bounds(street).part(Box(x, y, x + share, y + share)), (shape[1], shape[0]))


def reflect(pixels: Pixels, glass: np.ndarray, streets: list[Pixels], rng: random.Random, strength: float) -> None:
    """Adds haze, clouds, leaves against the sky, the street or strip lights, mirrored in the glass."""
    (height, width), kind = glass.shape, rng.choice(2 * ["haze", "clouds", "leaves", "street"] + ["lamps"])
    light: np.ndarray = np.ones((height, width), np.float32)
    if kind == "clouds":
        light = clouds(rng, height, width, rng.randint(3, 12))
    elif kind == "leaves":
        field = clouds(rng, height, width, 5) + 0.5 * clouds(rng, height, width, rng.randint(40, 110))
        light = np.clip((field - rng.uniform(0.5, 1)) * 12, 0, 1)
    elif kind == "street":
        light = _part_of(rng.choice(streets), glass.shape, rng)[..., 1].astype(np.float32) / 255
    elif kind == "lamps":
        light, strength, thick = 0 * light, rng.uniform(0.5, 1), max(1, round(width * rng.uniform(0.003, 0.015)))
        for _ in range(rng.randint(1, 3)):
            centre, reach = (rng.randrange(width), rng.randrange(height)), round(width * rng.uniform(0.06, 0.2))
            cv2.ellipse(light, centre, (reach, reach // 4), rng.uniform(-35, 35), 200, rng.uniform(260, 340), 1, thick)
        light = cv2.GaussianBlur(light, (0, 0), thick * rng.uniform(0.3, 0.7))
    towards(pixels, _daylight(rng), light * cv2.blur(glass, (5, 5)) * np.float32(strength / 255))


def rounded_shape(mask: np.ndarray, box: Box, value: int, roundness: float) -> None:
    """Fills a shape in the box: nearly a rectangle at roundness 0, an ellipse at 1 and a diamond at 2."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    unit = np.stack([np.cos(angles), np.sin(angles)], 1)
    points = np.sign(unit) * np.abs(unit) ** roundness * (box.width / 2, box.height / 2) + box.centre
    cv2.fillPoly(mask, [(8 * points).astype(np.int32)], value, cv2.LINE_AA, shift=3)


def see_through(pixels: Pixels, glass: np.ndarray, box: Box, streets: list[Pixels], rng: random.Random) -> None:
    """Draws the rear window and the seats before it. A gap in a headrest is just a sticker's size and shape."""
    window, seats = np.zeros_like(glass), np.zeros_like(glass)
    middle, level, apart = rng.uniform(0.4, 0.6), rng.uniform(0.35, 0.62), rng.uniform(0.14, 0.22)
    rounded_shape(window, box.part(Box.around(middle, level, rng.uniform(0.4, 0.62), rng.uniform(0.2, 0.5))), 255, 0.4)
    wide, tall, drop = rng.uniform(0.11, 0.17), rng.uniform(0.26, 0.42), rng.uniform(-0.03, 0.15)
    hole = rng.choice([None, Box.around(0.5, rng.uniform(0.4, 0.6), rng.uniform(0.3, 0.62), rng.uniform(0.2, 0.42))])
    for x in (middle - apart, middle + apart):
        rest = box.part(Box.around(x + rng.gauss(0, 0.015), level + drop + rng.gauss(0, 0.03), wide, tall))
        rounded_shape(seats, rest, 255, rng.uniform(0.5, 0.9))
        rounded_shape(seats, rest.part(Box(-0.35, rng.uniform(0.9, 1.25), 1.35, 2.6)), 255, 0.5)
        if hole:
            rounded_shape(seats, rest.part(hole), 0, rng.uniform(0.4, 1))
    rounded_shape(seats, box.part(Box.around(0.5, rng.uniform(0.15, 0.3), 0.17, 0.16)), 255, 0.4)
    street, inside = rng.choice(streets), glass.astype(np.float32) / 255
    glare = rng.random()
    behind = as_pixels(_part_of(street, glass.shape, rng) * np.float32(1 - glare) + _daylight(rng) * glare)
    if rng.random() < 0.4:  # A sticker on the rear window is twice as far away, and is lit from behind.
        art, light = random_artwork(rng), rng.uniform(0.2, 1)
        x, y = rng.gauss(middle, 0.12), rng.gauss(level - 0.05, 0.07)
        if bounds(pixels).contains_centre(place := box.part(Box(x, y, x, y))):
            art = as_pixels(art * (light, light, light, 1))
            stick(behind, art, place.centre, box.width * rng.uniform(0.03, 0.075), rng)
    cabin = np.array(cv2.mean(pixels, glass)[:3])
    towards(pixels, cabin * rng.uniform(0.4, 0.9), cv2.blur(seats, (3, 3)) * inside * (rng.uniform(0.3, 0.8) / 255))
    opening = cv2.GaussianBlur(cv2.subtract(window, seats), (0, 0), rng.uniform(0.5, 1.3)) * inside / 255
    towards(pixels, behind, opening * rng.uniform(0.2, 1))


def weather(pixels: Pixels, glass: np.ndarray, rng: random.Random) -> None:
    """Now and then adds a tint to the glass, rain on it, or headlights at night."""
    probability, (height, width), inside = rng.random(), glass.shape, glass.astype(np.float32) / 255
    if probability < 0.08:
        towards(pixels, np.array([0, rng.uniform(10, 60), rng.uniform(10, 60)]), inside * rng.uniform(0.15, 0.5))
    elif probability < 0.16:
        drops = noise_source(rng).random((height, width), np.float32) < rng.uniform(0.002, 0.02)
        beads = cv2.GaussianBlur(drops.astype(np.float32), (0, 0), rng.uniform(0.6, 1.2), sigmaY=rng.uniform(0.7, 2))
        towards(pixels, _daylight(rng), np.minimum(beads * rng.uniform(2, 5), 0.7) * inside)
    elif probability < 0.22:
        beam = 0.2 + clouds(rng, height, width, 2)[..., None] * rng.uniform(0.2, 0.5)
        lamp = np.array([1.2, 1, rng.uniform(0.5, 1)], np.float32)
        pixels[:] = as_pixels(pixels * beam * lamp + noise_source(rng).standard_normal(pixels.shape, np.float32) * 3)
