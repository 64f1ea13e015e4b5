"""Flat, grey synthetic plates, with the emblems, captions and frames that a reader must pass over."""

import random
import string

import cv2
import numpy as np

from gatepost.synthesis.camera import as_pixels, clouds
from gatepost.synthesis.lettering import HEIGHT
from gatepost.training.synthetic_plates.fonts import Glyphs
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels, resized

# L is a letter, 9 a digit and X either.
PATTERNS = [
    "LL99 LLL",
    "LLL 9999",
    "LLL 999",
    "999 LLL",
    "9LLL999",
    "LL 999LL",
    "LL 999 LL",
    "L LL 9999",
    "LLL LL 99",
    "9999 LLL",
    "99 LLL 9",
    "LL 99999",
    "9L9 9999",
    "L99 LLL",
    "LL9 L9L",
    "LLL9L99",
    "999 9999",
    "L 9999 LL",
    "LLLL 999",
    "99 LL 99",
    "LL 9999",
    "LLLLLLL",
    "XXX XXX",
    "XXXXXXX",
    "XXXXXX",
    "XXXXX",
    "XXXX",
    "XX XXX XX",
    "XXXX XXXX",
    "LL99 LL 9999",
    "XXX",
]
_KINDS = {"L": string.ascii_uppercase, "9": string.digits, "X": ALPHABET, " ": " "}


def synthetic_plate(rng: random.Random, faces: list[Glyphs], two_rows_share: float = 0.1) -> tuple[Pixels, str]:
    """A plate and its text, with "/" between two rows."""
    text = "".join(rng.choice(_KINDS[kind]) for kind in rng.choice(PATTERNS))
    face = rng.choice(faces)
    if " " in text and rng.random() < two_rows_share:
        rows, height = text.split(" ", 1), rng.randint(90, 130)
        places = [(0.08, 0.36), (0.55, 0.36)]
    elif rng.random() < 0.5:
        rows, height, tall = [text], rng.randint(36, 52), rng.uniform(0.6, 0.8)
        places = [((1 - tall) / 2, tall)]
    else:
        rows, height, tall = [text], rng.randint(56, 86), rng.uniform(0.4, 0.58)
        places = [((1 - tall) * rng.choice([rng.uniform(0.45, 0.7), rng.uniform(0.2, 0.8)]), tall)]
    width = 176
    ink = np.zeros((height, width), np.uint8)
    band = rng.randint(12, 26) if rng.random() < 0.35 else 0
    if band:
        _side_mark(ink, band, rng, faces)
    left, right = band + rng.randint(4, 12), width - rng.choice([rng.randint(4, 12)] * 5 + [rng.randint(12, 26)])
    for row, (top, tall) in zip(rows, places, strict=True):
        line = _line(row, face, rng)
        span = min(right - left, round(len(row) * tall * height * rng.uniform(0.65, 0.95)))
        _stamp(ink, line, (left + right - span) // 2, round(top * height), span, round(tall * height))
    above, below = round(places[0][0] * height), round(sum(places[-1]) * height)
    for start, room in ((2, above - 3), (below + 2, height - below - 4)):
        if room > 5:
            _captions(ink, start, room, rng, faces)
    if rng.random() < 0.6:
        inset = rng.randint(0, 2)
        cv2.rectangle(ink, (inset, inset), (width - 1 - inset, height - 1 - inset), 255, rng.randint(1, 3))
    for _ in range(rng.choice([0, 0, 2, 4])):
        bolt = rng.randrange(width), rng.randrange(height)
        cv2.circle(ink, bolt, rng.randint(1, 3), rng.choice([0, 120, 255]), -1)
    return _painted(ink, rng), "/".join(rows).replace(" ", "")


def _line(text: str, face: Glyphs, rng: random.Random) -> Pixels:
    gap, separator = np.zeros((HEIGHT, rng.randint(2, 9)), np.uint8), _separator(rng)
    line = np.hstack([piece for each in text for piece in (separator if each == " " else face[each], gap)][:-1])
    if rng.random() < 0.3:
        return np.asarray(rng.choice([cv2.dilate, cv2.erode])(line, np.ones((2, 2), np.uint8)), np.uint8)
    return line


def _separator(rng: random.Random) -> Pixels:
    kind = rng.choice(["space", "space", "dash", "dot", "emblem", "emblem", "seals"])
    width = rng.randint(16, 30) if kind in {"emblem", "seals"} else rng.randint(6, 20)
    mark, middle = np.zeros((HEIGHT, width), np.uint8), HEIGHT // 2
    if kind == "dash":
        mark[middle - 3 : middle + 3] = 255
    elif kind == "dot":
        cv2.circle(mark, (width // 2, middle), rng.randint(2, 4), 255, -1)
    elif kind == "emblem":
        reach = rng.randint(8, 18)
        pattern = as_pixels(clouds(rng, 2 * reach, width, 4) * rng.uniform(180, 400))
        shape = cv2.ellipse(np.zeros_like(pattern), (width // 2, reach), (width // 2, reach), 0, 0, 360, 255, -1)
        mark[middle - reach : middle + reach] = cv2.bitwise_and(pattern, shape) if rng.random() < 0.7 else pattern
    elif kind == "seals":
        for y in (12, 35):
            cv2.circle(mark, (width // 2, y), rng.randint(6, 10), rng.randint(60, 220), rng.choice([-1, -1, 2]))
    return mark


def _stamp(ink: Pixels, mark: Pixels, x: int, y: int, width: int, height: int) -> None:
    place = ink[y : y + height, x : x + width]
    np.maximum(place, resized(mark, (place.shape[1], place.shape[0])), out=place)


def _word(rng: random.Random, faces: list[Glyphs], length: int) -> Pixels:
    return _line("".join(rng.choices(ALPHABET + " ", k=length)), rng.choice(faces), rng)


def _captions(ink: Pixels, top: int, room: int, rng: random.Random, faces: list[Glyphs]) -> None:
    """State names, slogans, dealers' frames and expiry tags."""
    width = ink.shape[1]
    tall = min(rng.randint(room // 2, room), ink.shape[0] // 5)
    if rng.random() < 0.85:
        span = rng.randint(50, 150)
        word = as_pixels(_word(rng, faces, rng.randint(5, 14)) * rng.uniform(0.5, 1))
        _stamp(ink, word, (width - span) // 2, top + rng.randint(0, room - tall), span, tall)
    for x in (5, width - 31):
        if rng.random() < 0.35:
            tag = _word(rng, faces, rng.randint(2, 3))
            _stamp(ink, tag if rng.random() < 0.4 else as_pixels((255 - tag) * rng.random()), x, top, 26, tall)
    if rng.random() < 0.2:
        ink[top : top + room] = 255 - ink[top : top + room]


def _side_mark(ink: Pixels, width: int, rng: random.Random, faces: list[Glyphs]) -> None:
    """A country band, or a picture beside the characters."""
    height = ink.shape[0]
    if rng.random() < 0.7:
        band = np.zeros((height, width), np.uint8)
        _stamp(band, _word(rng, faces, rng.randint(1, 2)), 3, height * 6 // 10, width - 6, height // 4)
        cv2.circle(band, (width // 2, height // 3), width // 3, 110, 1)
        ink[:, :width] = as_pixels((255 - band) * rng.uniform(0.4, 1))
    else:
        _stamp(ink, as_pixels(clouds(rng, 40, 20, 4) * 500 - 200), 3, height // 4, width - 3, height // 2)


def _painted(ink: Pixels, rng: random.Random) -> Pixels:
    height, width = ink.shape
    paper, paint = rng.uniform(150, 255), rng.uniform(0, 85)
    if rng.random() < 0.17:
        paper, paint = paint, paper
    cover = ink.astype(np.float32) / 255
    artwork = clouds(rng, height, width, rng.randint(2, 14)) * rng.choice([0.1, 0.1, 0.25, 0.5])
    result = paper + (paint - paper) * np.maximum(cover, artwork)
    if rng.random() < 0.3:  # Stamped characters catch the light on one edge.
        result += (np.roll(cover, (1, 1), (0, 1)) - cover) * rng.uniform(-70, 70)
    return as_pixels(result)
