"""Permit designs, simulated phone photos of them and simulated arrivals, for benchmarks/permits.py.

None of this drawing is what the verifier or a site's head learns from.
"""

import random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, compressed
from gatepost.vision.picture import bounds, crop, read_picture

SIDE = 600
"""The longer side of the artwork, in pixels. Chosen by judgement."""
PHOTO = (1200, 900)
"""The size of a simulated photo, in pixels. Chosen by judgement."""


class Design(NamedTuple):
    """A design. In its lines, each with its height, # is the serial number and _ is a field that is filled by hand."""

    shape: str
    paper: str
    old_paper: str
    ink: str
    lines: list
    border: str | None = None
    band: str | None = None


FORM = [("NAME _", 50), ("VEHICLE _", 50), ("Valid only in marked bays", 26)]
DESIGNS = {
    "green disc": Design("disc", "#1e9e50", "#e06a10", "white", [("R", 280), ("#", 100)], "white"),
    "white tag": Design("wide", "white", "#9fd0ff", "#b01020", [("VISITOR", 105), ("#", 180)], "#b01020"),
    "red square": Design("square", "#cc2222", "#2255cc", "white", [("LOT", 195), ("#", 165)], "white"),
    "blue oval": Design("oval", "#2050b0", "#1e8e50", "#ffe060", [("#", 195)], "#ffe060"),
    "orange triangle": Design("triangle", "#ff8c1a", "#b070e0", "black", [(" ", 180), ("P", 195), ("#", 105)], "black"),
    "purple hexagon": Design("hexagon", "#7030a0", "#208080", "white", [("2027", 150), ("#", 120)], "white"),
    "yellow label": Design("wide", "#ffe030", "white", "black", [("#", 230)], "black"),
    "teal card": Design("tall", "#20b0b0", "#f080a0", "#102040", [("C", 300), ("PARK", 90), ("#", 105)], "#102040"),
    "pink plaque": Design("plaque", "#e8609a", "#60b860", "white", [("CAMPUS", 70), *FORM], "#f4f0dc"),
    "white form": Design("square", "#fafaf4", "#ffe98a", "black", [("STAFF", 150), ("#", 110), *FORM], None, "#1c7a3c"),
    "pale green disc": Design("disc", "#b4e6b0", "#f6b8c8", "#203060", [("ZONE 4", 110), ("#", 90), *FORM]),
    "pale blue card": Design("wide", "#a8d4f8", "#ffffff", "#202020", [("PERMIT #", 80), *FORM]),
    "navy shield": Design("shield", "#1c2c70", "#801c24", "white", [("HALL", 150), ("#", 120), *FORM[:1]], "#e0b840"),
    "two-tone card": Design("tall", "#f0a020", "#40a8e0", "black", [("B", 220), ("#", 110), *FORM], None, "#202020"),
    "lime diamond": Design("diamond", "#9ad030", "#e070c0", "black", [("G", 190), ("#", 90)], "white"),
    "maroon strip": Design("strip", "#8c1c3c", "#1c6c5c", "white", [("RESIDENT #", 80), *FORM[:1]]),
}
HEIGHTS = {"wide": 375, "oval": 390, "plaque": 390, "strip": 250}
POLYGONS = {
    "triangle": [(0.5, 0), (1, 1), (0, 1)],
    "hexagon": [(0.25, 0.07), (0.75, 0.07), (1, 0.5), (0.75, 0.93), (0.25, 0.93), (0, 0.5)],
    "diamond": [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)],
    "shield": [(0, 0.08), (0.5, 0), (1, 0.08), (0.97, 0.55), (0.8, 0.84), (0.5, 1), (0.2, 0.84), (0.03, 0.55)],
}


def _silhouette(shape):
    width, height = 435 if shape == "tall" else SIDE, HEIGHTS.get(shape, SIDE)
    pen, whole = ImageDraw.Draw(mask := Image.new("L", (width, height))), Box(0, 0, width - 1, height - 1)
    if shape in POLYGONS:
        pen.polygon([(x * width, y * height) for x, y in POLYGONS[shape]], 255)
    elif shape == "plaque":
        pen.rectangle(whole.grown(-0.16, -0.08), 255)
        pen.ellipse(whole.grown(0, -0.1), 255)
        pen.ellipse(whole.grown(-0.22, 0), 255)
    elif shape in {"disc", "oval"}:
        pen.ellipse(whole, 255)
    else:
        pen.rounded_rectangle(whole, 30, 255)
    return np.asarray(mask)


def artwork(name, serial, old=False):
    """A design as RGBA. Its handwriting differs with its serial number."""
    design, hand = DESIGNS[name], random.Random(serial)
    height, width = (mask := _silhouette(design.shape)).shape
    pen = ImageDraw.Draw(image := Image.new("RGB", (width, height), design.old_paper if old else design.paper))
    top = (height - sum(size for _, size in design.lines)) / 2
    if design.band:
        pen.rectangle((0, 0, width, top + design.lines[0][1]), design.band)
    for row, (text, size) in enumerate(design.lines):
        ink, middle = "white" if design.band and not row else design.ink, top + size / 2
        if text.endswith("_"):
            pen.text((width * 0.42, middle), text[:-1], ink, ImageFont.load_default(size * 0.6), "rm")
            pen.rectangle((width * 0.44, top + 4, width * 0.82, top + size - 4), "white")
            across = np.linspace(0.46, hand.uniform(0.6, 0.8), 24) * width
            pen.line([(x + hand.uniform(-8, 8), middle + hand.uniform(-16, 16)) for x in across], "#202060", 3)
        else:
            font = ImageFont.load_default(size * 0.95)
            pen.text((width / 2, middle), text.replace("#", str(serial)), ink, font, "mm", stroke_width=size / 40)
        top += size
    if design.border:
        depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
        image.paste(design.border, mask=Image.fromarray((depth < 15) | ((depth < 32) & (design.shape == "plaque"))))
    return np.dstack([np.asarray(image), mask])


def hue_turned(art, degrees):
    """The artwork with all its colours turned around the colour wheel."""
    hsv = cv2.cvtColor(art[..., :3].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    hsv[..., 0] = (hsv[..., 0] + degrees) % 360
    return np.dstack([as_pixels(255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)), art[..., 3]])


def bleached(art, share):
    """The artwork after the sun has taken this share of its ink."""
    return np.dstack([as_pixels(art[..., :3] * (1 - share) + np.array([250, 246, 232]) * share), art[..., 3]])


def _warped(art, corners, size):
    flat = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * np.float32(art.shape[1::-1])
    return cv2.warpPerspective(art, cv2.getPerspectiveTransform(flat, np.float32(corners)), size)


def pasted(pixels, art, centre, width, rng):
    """Pastes artwork into a camera's frame with perspective, blur and the dimming of glass."""
    height, lean = width * art.shape[0] / art.shape[1] * rng.uniform(0.7, 0.95), rng.uniform(-0.25, 0.25)
    corners = np.array([(x + lean * y, y + rng.gauss(0, 0.04)) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
    small = cv2.resize(art, (round(1.6 * width), round(1.6 * height)), interpolation=cv2.INTER_AREA)
    layer = _warped(small, corners * (width / 2, height / 2) + centre, pixels.shape[1::-1])
    layer = cv2.GaussianBlur(layer, (0, 0), rng.uniform(0.3, 0.7))
    cover = layer[..., 3:] * np.float32(rng.uniform(0.6, 0.9) / 255)
    return compressed(np.uint8(pixels * (1 - cover) + layer[..., :3] * rng.uniform(0.7, 0.95) * cover), 85)


def arrival(photo, art, rng):
    """Returns a photo with the artwork on a free part of the glass, the windshield's box and the permit's width."""
    pixels, glass = read_picture(photo.path), photo.named("windshield")[0].box
    width = glass.width * rng.uniform(0.065, 0.09)
    for _ in range(50):
        y = rng.uniform(0.25, 0.75)
        x = 0.5 + rng.choice([-1, 1]) * rng.uniform(0.1, 0.26 + 0.17 * y)
        centre = glass.part(Box(x, y, x, y)).centre
        if not any(Box.around(*centre, width, width).intersection(each.box).area for each in photo.named("sticker")):
            break
    return (pixels if art is None else pasted(pixels, art, centre, width, rng)), glass, width


def _scenery(path, rng, blur):
    """A part of a real photo, as light from 0 to 1."""
    pixels, share = read_picture(path), rng.uniform(0.5, 0.9)
    x, y = rng.uniform(0, 1 - share), rng.uniform(0, 1 - share) / 3
    part = crop(pixels, bounds(pixels).part(Box(x, y, x + share, y + share)), PHOTO)
    return (cv2.GaussianBlur(part, (0, 0), blur).astype(np.float32) / 255) ** 2.2


def phone_photo(art, streets, rng):
    """Simulates a manager's photo, and returns it with the mask of the permit.

    The permit is tilted, a little faded and behind tinted glass, beside a pillar and other stickers. One of the real
    photos in `streets` is seen dimly through the glass, and another is reflected over everything.
    """
    light = _scenery(rng.choice(streets), rng, rng.uniform(2, 8)) * rng.uniform(0.05, 0.45)
    if rng.random() < 0.6:
        x, lean = rng.uniform(0, PHOTO[0]), rng.uniform(-200, 200)
        pillar = np.int32([(x, 0), (x + 170, 0), (x + 170 + lean, PHOTO[1]), (x + lean, PHOTO[1])])
        cv2.fillConvexPoly(light, pillar, np.array([1, 0.95, 0.8]) * rng.choice([0.01, 0.15, 0.35]))
    half = np.array(art.shape[1::-1]) / max(art.shape[:2]) * rng.uniform(130, 370)
    centre, roll = np.array(PHOTO) / 2 + (rng.uniform(-130, 130), rng.uniform(-40, 40)), np.radians(rng.gauss(0, 8))
    turn = np.array([(np.cos(roll), np.sin(roll)), (-np.sin(roll), np.cos(roll))])
    slant, squash = np.array([rng.uniform(-1, 1), rng.uniform(-1, 1)]) / 3000, (1, rng.uniform(0.75, 1))

    def lay(sticker, offset, reach):
        flat = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * reach + offset
        layer = _warped(sticker, (flat * squash / (1 + flat @ slant)[:, None]) @ turn + centre, PHOTO) / np.float32(255)
        light[:] = light * (1 - layer[..., 3:]) + layer[..., :3] ** 2.2 * layer[..., 3:] * 0.8
        return layer[..., 3] > 0.5

    for side in rng.sample([(1, 0), (-1, 0), (0, 1), (0, -1)], rng.randint(0, 3)):
        other = hue_turned(artwork(rng.choice(list(DESIGNS)), 77), rng.uniform(0, 360))
        reach = np.array(other.shape[1::-1]) / SIDE * half.max() * rng.uniform(0.4, 1.1)
        lay(other, side * (half + reach + rng.uniform(5, 120)), reach)
    mask = lay(bleached(art, rng.uniform(0, 0.15)), (0, 0), half)
    shade = np.linspace(1, rng.uniform(0.6, 1), PHOTO[1], dtype=np.float32)[:: rng.choice([1, -1]), None, None]
    tint = np.float32([rng.uniform(0.68, 1), 1, rng.uniform(0.85, 1.2)])
    sky = np.float32([rng.uniform(0.7, 1), 0.95, rng.uniform(1, 1.3)]) * rng.uniform(0.05, 0.6)
    light = light * shade * tint + _scenery(rng.choice(streets), rng, rng.choice([0.3, 1, 3])) * sky
    levels = 255 * (light * rng.uniform(0.6, 1.1)) ** (1 / 2.2)
    grain = np.random.default_rng(rng.getrandbits(32)).standard_normal(levels.shape, np.float32) * 2.5
    return compressed(as_pixels(cv2.GaussianBlur(levels, (0, 0), rng.uniform(0.6, 1.6)) + grain), 88), mask
