"""Sticker artwork, and how it looks behind a windshield."""

import colorsys
import math
import random
import string

import cv2
import numpy as np
from PIL import Image, ImageDraw

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, clouds
from gatepost.synthesis.lettering import StrokeStyle, stroke_text
from gatepost.vision.picture import Pixels, resized

Colour = tuple[int, int, int]
SIDE = 96
WHITE = (250, 250, 250)
"""Paper white."""
BLACK = (15, 15, 15)
"""Ink black."""


def _polygon(sides: int, turn: float = 0) -> list[tuple[float, float]]:
    angles = (turn + 2 * math.pi * corner / sides for corner in range(sides))
    return [(0.5 + math.sin(angle) / 2, 0.5 - math.cos(angle) / 2) for angle in angles]


SHAPES: dict[str, list[tuple[float, float]]] = {
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "disc": _polygon(32),
    "shield": [(0, 0), (1, 0), (1, 0.62), (0.5, 1), (0, 0.62)],
    "diamond": _polygon(4),
    "hexagon": _polygon(6),
    "octagon": _polygon(8, math.pi / 8),
    "triangle": [(0.5, 0), (1, 1), (0, 1)],
}


def random_colour(rng: random.Random, saturation: tuple[float, float] = (0.3, 1)) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(rng.random(), rng.uniform(*saturation), rng.uniform(0.4, 1))
    return round(255 * red), round(255 * green), round(255 * blue)


def write(image: Image.Image, text: str, box: Box, colour: Colour, style: StrokeStyle) -> None:
    """Draws text on the image, stretched to fill the box."""
    x0, y0, x1, y1 = box.rounded()
    image.paste(colour, (x0, y0), Image.fromarray(resized(stroke_text(text, style), (x1 - x0, y1 - y0))))


def artwork(
    shape: str, paper: Colour, lines: list[tuple[str, Box, Colour, Colour | None]], ring: Colour | None
) -> Pixels:
    """A sticker's artwork as RGBA.

    Each line is its text, its place in shares of the sticker, its ink and the colour of a band behind it.
    """
    image, mask, whole = Image.new("RGB", (SIDE, SIDE), paper), Image.new("L", (SIDE, SIDE)), Box(0, 0, SIDE, SIDE)
    outline = [(x * (SIDE - 1), y * (SIDE - 1)) for x, y in SHAPES[shape]]
    for text, place, ink, band in lines:
        box = whole.part(place)
        if band:
            ImageDraw.Draw(image).rectangle((0, box.y0 - 5, SIDE, box.y1 + 5), band)
        write(image, text, box, ink, StrokeStyle(weight=0.18))
    if ring:
        ImageDraw.Draw(image).line([*outline, outline[0]], ring, 14, "curve")
    ImageDraw.Draw(mask).polygon(outline, 255)
    image.putalpha(mask)
    return np.asarray(image)


def random_artwork(rng: random.Random) -> Pixels:
    """Random artwork for some other site's permit, or for a tax disc in its holder."""
    plain = rng.random() < 0.25
    shape = rng.choice(["square", "disc"] if plain else ["square", "square", "disc", *SHAPES])
    paper = WHITE if rng.random() < (0.6 if plain else 0.2) else random_colour(rng, (0.05, 0.4) if plain else (0.3, 1))
    inset = {"square": 0.08, "shield": 0.12, "triangle": 0.28}.get(shape, 0.2)
    shares = [rng.uniform(1, 1.5 if plain else 3) for _ in range(rng.randint(3, 5) if plain else rng.randint(1, 3))]
    top = rng.uniform(0.15, 0.35) if len(shares) == 1 else inset
    room, lines = 1 - 2 * top, []
    for share in shares:
        tall = room * share / sum(shares)
        band = rng.choice([WHITE, BLACK, random_colour(rng)]) if rng.random() < 0.25 else None
        light = sum(band or paper) > 380
        ink = random_colour(rng) if rng.random() < 0.3 or plain else BLACK if light else WHITE
        length = rng.randint(5, 9) if plain else rng.randint(1, 6)
        text = "".join(rng.choices(rng.choice([string.digits, string.ascii_uppercase]), k=length))
        half = min(0.5 - inset, length * tall * 0.36)
        lines.append((text, Box(0.5 - half, top, 0.5 + half, top + tall * 0.8), ink, band))
        top += tall
    ring = rng.choice([WHITE, BLACK, random_colour(rng)]) if rng.random() < 0.35 else None
    stretch = rng.choice([1, 1, rng.uniform(0.7, 1.7)])
    return resized(artwork(shape, paper, lines, ring), (round(SIDE * stretch), SIDE))


def stick(pixels: Pixels, art: Pixels, centre: tuple[float, float], width: float, rng: random.Random) -> Box:
    """Puts RGBA artwork behind the glass, in place: leaning, shaded, tinted and under the glass's reflections."""
    height = width * art.shape[0] / art.shape[1] * rng.uniform(0.62, 1.05)
    reach = math.ceil(max(width, height) * 0.8) + 2
    fine = resized(art, (max(2, round(2 * width)), max(2, round(2 * height))))
    pose = cv2.getRotationMatrix2D((fine.shape[1] / 2, fine.shape[0] / 2), rng.gauss(0, 6), 1)
    pose[0, 1] += rng.gauss(0, 0.16)
    pose[:, 2] = 2 * reach - pose[:, :2] @ (fine.shape[1] / 2, fine.shape[0] / 2)
    weighted = fine.astype(np.float32)
    weighted[..., 3] /= 255
    weighted[..., :3] *= weighted[..., 3:]
    layer = cv2.resize(cv2.warpAffine(weighted, pose, (4 * reach, 4 * reach)), (2 * reach, 2 * reach))
    x, y, wide, tall = cv2.boundingRect((layer[..., 3] > 0.3).astype(np.uint8))
    layer = cv2.GaussianBlur(layer, (0, 0), rng.uniform(0.25, 0.75))
    left, top = round(centre[0]) - reach, round(centre[1]) - reach
    glass = pixels[max(top, 0) : top + 2 * reach, max(left, 0) : left + 2 * reach]
    layer = layer[max(-top, 0) :, max(-left, 0) :][: glass.shape[0], : glass.shape[1]]
    cover, veil = layer[..., 3:], rng.uniform(0.03, 0.4)
    tint = np.array([rng.uniform(0.88, 1), rng.uniform(0.96, 1), rng.uniform(0.92, 1.02)]) * rng.uniform(0.55, 1.1)
    shade = 1 - rng.uniform(0, 0.2) * clouds(rng, glass.shape[0], glass.shape[1], 2)[..., None]
    reflection = glass if rng.random() < 0.5 else glass.mean((0, 1))
    glass[:] = as_pixels(glass * (1 - cover) + layer[..., :3] * tint * shade * (1 - veil) + reflection * cover * veil)
    return Box(left + x, top + y, left + x + wide, top + y + tall)
