"""Plate typefaces drawn from skeletons, each in many weights and widths."""

import random
from dataclasses import dataclass
from functools import cache

import cv2

from gatepost.training.synthetic_plates import skeletons
from gatepost.training.synthetic_plates.strokes import Pen, inked
from gatepost.vision.picture import Pixels

Face = dict[str, Pixels]
"""Each character's coverage, HEIGHT pixels high and as wide as its ink."""
Range = tuple[float, float]


@dataclass(frozen=True)
class Typeface:
    """Width and weight are shares of the height; the rounding is a share of the width. All are chosen by eye."""

    skeletons: dict[str, str]
    width: Range
    weight: Range
    rounding: Range
    square_share: float
    letter_width: float = 1.0
    """Of a digit's width."""
    broad_width: float = 1.1
    """Of M and W at most, as a share of the other letters' width."""
    cuts: int = 16


TYPEFACES = {
    "fe": Typeface(skeletons.FE_SCHRIFT, (0.5, 0.62), (0.125, 0.17), (0.4, 0.5), 0.6, 1.07),
    "wright": Typeface(skeletons.CHARLES_WRIGHT, (0.56, 0.66), (0.145, 0.19), (0.22, 0.36), 0.9),
    "din": Typeface(skeletons.DIN, (0.52, 0.62), (0.11, 0.155), (0.42, 0.5), 0.7, 1.1, 1.3),
    "narrow": Typeface(skeletons.DIN, (0.38, 0.5), (0.095, 0.14), (0.42, 0.5), 0.6, 1.05, 1.35),
    "gost": Typeface(skeletons.GOST, (0.54, 0.62), (0.12, 0.16), (0.42, 0.5), 0.6, 1.2),
    "squarish": Typeface(skeletons.AMERICAN, (0.38, 0.5), (0.08, 0.135), (0.22, 0.38), 0.5, cuts=32),
    "oval": Typeface(skeletons.AMERICAN, (0.38, 0.5), (0.08, 0.135), (0.45, 0.7), 0.3, cuts=32),
    "mixed": Typeface(skeletons.MIXED, (0.44, 0.68), (0.085, 0.17), (0.2, 0.6), 0.5, 1.03, 1.25, cuts=48),
}


def trimmed(glyph: Pixels) -> Pixels:
    left, _, width, _ = cv2.boundingRect(glyph)
    return glyph[:, left : left + width].copy()


@cache
def drawn_face(name: str, cut: int) -> Face:
    """One cut of a typeface: a weight, a width and a choice among each character's forms."""
    typeface, rng = TYPEFACES[name], random.Random(f"{name}{cut}")
    width, broad = rng.uniform(*typeface.width), rng.uniform(1, typeface.broad_width)
    weight = min(rng.uniform(*typeface.weight), 0.29 * width)
    rounding, square = rng.uniform(*typeface.rounding), rng.random() < typeface.square_share
    face = {}
    for character, forms in typeface.skeletons.items():
        own_width = width * (typeface.letter_width if character.isalpha() else 1) * (broad if character in "MW" else 1)
        # Four strokes side by side would close up at the full weight.
        own_weight = min(weight, {"M": 0.24, "W": 0.2}.get(character, 1) * own_width)
        # A 9 is a 6 turned round, so the two take the same form.
        choice = random.Random(f"{name}{cut}{character.replace('9', '6')}")
        form = choice.choice(forms.split("|"))
        face[character] = trimmed(inked(form, own_width, Pen(own_weight, rounding, square)))
    return face


def drawn_faces() -> list[Face]:
    """A few cuts of each typeface."""
    return [drawn_face(name, cut) for name in TYPEFACES for cut in range(3)]
