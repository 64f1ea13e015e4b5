"""A gate camera's frame, drawn, with the truth about what is in it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, clouds, noise_source
from gatepost.synthesis.cars import CANVAS, PLATE, Body, Points, draw_car
from gatepost.synthesis.stickers import Colour, stick
from gatepost.vision.picture import Pixels

FRAME = Box(0, 0, 960, 720)
PAINTS = [(170, 30, 36), (32, 70, 140), (200, 203, 208), (45, 48, 54), (40, 100, 75), (232, 232, 228), (205, 130, 40)]
_STICKER_PLACES = [(0.17, 0.7), (0.83, 0.7), (0.24, 0.3), (0.76, 0.3)]


@dataclass(frozen=True)
class Car:
    """A car to draw, with its plate and the artwork of its stickers."""

    body: Body
    paint: Colour
    plate: str
    stickers: Sequence[Pixels] = ()


@dataclass(frozen=True)
class Scene:
    """A drawn frame, with the true place of each thing in it."""

    pixels: Pixels
    vehicle: Box
    plate: Box
    windshield: Box
    glass: Points
    stickers: list[Box]


def empty_lane(rng: random.Random) -> Pixels:
    """A random frame of a gate's lane without a vehicle."""
    width, height = FRAME.rounded()[2:]
    horizon, middle = rng.randint(150, 250), width / 2 + rng.uniform(-60, 60)
    image = Image.new("RGB", (width, height), (rng.randint(160, 205), rng.randint(195, 215), rng.randint(220, 240)))
    pen = ImageDraw.Draw(image)
    for _ in range(4):
        x, top, tone = rng.randrange(-100, width), horizon - rng.randint(90, 190), rng.randint(140, 200)
        pen.rectangle((x, top, x + 190, horizon), (tone + 15, tone, tone - 15))
        for column in range(x + 16, x + 170, 42):
            for row in range(top + 14, horizon - 24, 38):
                pen.rectangle((column, row, column + 24, row + 20), (85, 105, 125))
    for _ in range(70):
        leaves = rng.randint(35, 70), rng.randint(80, 125), rng.randint(35, 60)
        pen.circle((rng.randrange(width), horizon - rng.randint(0, 45)), rng.randint(16, 42), leaves)
    pen.rectangle((0, horizon, width, height), (rng.randint(80, 110), rng.randint(120, 145), 70))
    tone = rng.randint(75, 125)
    for half_far, half_near, colour in ((150, 700, (175, 175, 170)), (135, 640, (tone, tone, tone + 4))):
        far = [(middle - half_far, horizon), (middle + half_far, horizon)]
        pen.polygon([*far, (middle + half_near, height), (middle - half_near, height)], colour)
    for side in (-1, 1):
        pen.line((middle + side * 112, horizon, middle + side * 520, height), (228, 228, 220), 6)
    pen.rectangle((30, 470, 105, 700), (235, 170, 30), (60, 55, 45), 3)
    for stripe in range(7):
        pen.rectangle((58, 420 - 55 * stripe, 78, 475 - 55 * stripe), (235, 235, 235) if stripe % 2 else (200, 35, 35))
    light = 0.88 + 0.2 * clouds(rng, height, width, 7) + noise_source(rng).normal(0, 0.02, (height, width))
    return as_pixels(np.asarray(image.filter(ImageFilter.GaussianBlur(1.2))) * light[..., None])


def arrival(car: Car, rng: random.Random, nearness: float = 1) -> Scene:
    """A random frame of the car in the lane. At nearness 1 it has stopped at the barrier."""
    image = Image.fromarray(empty_lane(rng))
    width = rng.uniform(500, 580) * nearness
    height, ground = width * CANVAS.height / CANVAS.width, 260 + rng.uniform(370, 420) * nearness
    place = Box(*Box.around(FRAME.centre[0] + rng.uniform(-50, 70), ground - height / 2, width, height).rounded())
    shadow = Image.new("L", image.size)
    ImageDraw.Draw(shadow).rounded_rectangle(place.part(Box(0.01, 0.8, 0.99, 1.03)), 30, 215)
    image.paste((12, 12, 14), (0, 0), shadow.filter(ImageFilter.GaussianBlur(12)))
    drawn = draw_car(car.body, car.paint, car.plate).resize((int(place.width), int(place.height)))
    image.paste(drawn, place.rounded()[:2], drawn)
    scale = place.width / CANVAS.width

    def placed(box: Box) -> Box:
        return Box(*(origin + edge * scale for origin, edge in zip(place[:2] * 2, box, strict=True)))

    windshield, pixels = placed(_around(car.body.glass)), np.array(image)
    stickers = _put_stickers(pixels, car, windshield, rng)
    glass = [(place.x0 + x * scale, place.y0 + y * scale) for x, y in car.body.glass]
    return Scene(pixels, placed(CANVAS._replace(y0=car.body.roof)), placed(PLATE), windshield, glass, stickers)


def cut_out(car: Car, rng: random.Random) -> Image.Image:
    """The car alone, as RGBA that fills CANVAS, to be moved from frame to frame."""
    image = draw_car(car.body, car.paint, car.plate)
    pixels = np.array(image.convert("RGB"))
    _put_stickers(pixels, car, _around(car.body.glass), rng)
    return Image.merge("RGBA", (*Image.fromarray(pixels).split(), image.getchannel("A")))


def _around(points: Points) -> Box:
    across, down = zip(*points, strict=True)
    return Box(min(across), min(down), max(across), max(down))


def _put_stickers(pixels: Pixels, car: Car, windshield: Box, rng: random.Random) -> list[Box]:
    return [
        stick(pixels, art, windshield.part(Box(*spot, *spot)).centre, windshield.width * rng.uniform(0.085, 0.1), rng)
        for art, spot in zip(car.stickers, rng.sample(_STICKER_PLACES, len(car.stickers)), strict=True)
    ]
