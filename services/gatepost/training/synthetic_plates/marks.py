"""Marks that are not plate text: captions, emblems, symbols and characters of other scripts.

Each function is cached on a number that picks one variant.
"""

import random
import string
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gatepost.synthesis.camera import as_pixels, clouds
from gatepost.training.synthetic_plates.strokes import HEIGHT, Pen, inked
from gatepost.training.synthetic_plates.typefaces import drawn_face, trimmed
from gatepost.vision.picture import Pixels, resized

VARIANTS = 256
_WHEELCHAIR = "3.4,0 3.4,0.8;3.4,2 3.8,6 8,6 9,9.4 10,9;3.6,3.8 7,3.8;1.8,4.6 0,5.6r 0,10r 6.4,10r 6.8,8"
_SYMBOLS = [
    _WHEELCHAIR,
    _WHEELCHAIR,
    "5,0 8,10 0,3.8 10,3.8 2,10 5,0",
    "5,10 0,4r 0,0r 5,0r 5,3 5,0r 10,0r 10,4r 5,10",
    "5,0 10,5 5,10 0,5 5,0;5,4 5,6",
]


@cache
def word(text: str, variant: int = 0) -> Pixels:
    face = drawn_face("mixed" if variant else "din", variant % 16)
    space = np.zeros((HEIGHT, 20), np.uint8)
    line = np.hstack([piece for each in text for piece in (face.get(each, space), space[:, :9])][:-1])
    return resized(line, (line.shape[1] // 3, HEIGHT // 3))


@cache
def caption(variant: int, fonts: tuple[Path, ...]) -> Pixels:
    """A state's name, a slogan or a dealer's name, in capitals, serif or script."""
    rng = random.Random(variant)
    words = ["".join(rng.choices(string.ascii_uppercase + "AEIO" * 3, k=rng.randint(4, 9))) for _ in range(3)]
    text = " ".join(words[: rng.choice([1, 1, 2, 2, 3])])
    if not fonts or rng.random() < 0.35:
        return word(text, variant)
    font, image = rng.choice(fonts), Image.new("L", (900, 64))
    text = text.title() if "Script" in font.stem or rng.random() < 0.4 else text
    ImageDraw.Draw(image).text((8, 4), text, 255, ImageFont.truetype(font, 36))
    mark = np.array(image)
    left, top, width, height = cv2.boundingRect(mark)
    return resized(mark[top : top + height, left : left + width], (width * 2 // 3, height * 2 // 3))


@cache
def texture(variant: int) -> Pixels:
    rng = random.Random(variant)
    return as_pixels(clouds(rng, 64, 128, rng.choice([3, 5, 8, 14, 24, 40])) * 255)


@cache
def emblem(variant: int) -> Pixels:
    """A seal, a shield, a state's outline or a small picture."""
    rng, shape = random.Random(variant), np.zeros((40, 40), np.uint8)
    if variant % 3 == 0:
        cv2.circle(shape, (20, 20), 19, 255, -1)
    elif variant % 3 == 1:
        angles = np.linspace(0, 2 * np.pi, rng.randint(6, 16), endpoint=False)
        outline = [20 + rng.uniform(8, 21) * np.array([np.cos(angle), np.sin(angle)]) for angle in angles]
        cv2.fillPoly(shape, [np.array(outline, np.int32)], 255)
    else:
        cv2.fillPoly(shape, [np.array([(1, 1), (38, 1), (38, 26), (20, 39), (1, 26)], np.int32)], 255)
    detail = clouds(rng, 40, 40, rng.randint(4, 10)) * rng.uniform(0.3, 1.4) + rng.uniform(-0.1, 0.5)
    return as_pixels(shape * detail)


@cache
def symbol(variant: int) -> Pixels:
    rng = random.Random(variant)
    return (
        emblem(variant) if variant % 2 else inked(rng.choice(_SYMBOLS), 0.8, Pen(rng.uniform(0.08, 0.14), 0.5, False))
    )


@cache
def foreign_character(variant: int) -> Pixels:
    """A made-up stroke pattern in the manner of a Chinese character or a Korean syllable."""
    rng = random.Random(variant)
    if variant % 3 == 0:
        first = rng.choice(["0,1 5,1 4,5 0,8", "0,1 0,7 5,7", "0,1 5,1 5,7 0,7 0,1", "2.5,1 0,8;2.5,3 5,8"])
        strokes = [first, rng.choice(["8,0 8,10;8,4.5 10,4.5", "10,0 10,10;7,4.5 10,4.5", "0,10 10,10;5,8 5,10"])]
    else:
        left = rng.choice([0, 3.5])
        strokes = ["0,1 1.5,2;0,4 1.5,5;0,10 1.8,7"] if left else []
        for y in rng.sample([0.5, 2.2, 4, 5.8, 7.6, 10], rng.randint(3, 5)):
            inset = rng.choice([0, 1.5])
            strokes.append(f"{left + inset},{y} {10 - inset},{y}")
        for share in rng.sample([0.1, 0.5, 0.9], rng.randint(2, 3)):
            x = left + (10 - left) * share
            lean = rng.choice([0, 0, 3 * share - 1.5])
            strokes.append(f"{x},{rng.choice([0, 2.2, 4])} {x + lean},{rng.randint(6, 10)}")
    return trimmed(inked(";".join(strokes), 0.56, Pen(rng.uniform(0.06, 0.1), 0.4, True)))
