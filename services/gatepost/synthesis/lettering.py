"""Plate lettering drawn from strokes, as stamped characters are. It needs no font to be installed."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from gatepost.vision.picture import Pixels

# Points are "x,y" on a 10 by 10 grid; "r" rounds a corner and ";" lifts the pen. The first form is the plainest.
_RING = "5,0 10,0r 10,10r 0,10r 0,0r 5,0"
_BOWL = "0,10 0,0 10,0r 10,5.5r 0,5.5"
STROKES = {
    "A": ["0,10 5,0 10,10;1.6,7 8.4,7", "0,10 4,0 6,0 10,10;1.2,7 8.8,7", "0,10 0,0r 10,0r 10,10;0,6 10,6"],
    "B": ["0,4.8 9.4,4.8r 9.4,0r 0,0 0,10 10,10r 10,4.8r 0,4.8", "0,0 10,0r 10,5r 2,5 10,5r 10,10r 0,10;2,0 2,10"],
    "C": ["10,2.5 10,0r 0,0r 0,10r 10,10r 10,7.5", "10,0 0,0r 0,10r 10,10"],
    "D": ["0,0 10,0r 10,10r 0,10 0,0", "0,0 10,0r 10,10r 0,10;2,0 2,10"],
    "E": ["10,0 0,0 0,10 10,10;0,5 7.5,5"],
    "F": ["10,0 0,0 0,10;0,5 7.5,5"],
    "G": ["10,2.2 10,0r 0,0r 0,10r 10,10r 10,5.2 5.5,5.2", "9,0 0,0r 0,10r 10,10 10,5 6,5"],
    "H": ["0,0 0,10;10,0 10,10;0,5 10,5"],
    "I": ["2,0 8,0;5,0 5,10;2,10 8,10", "5,0 5,10"],
    "J": ["10,0 10,10r 0,10r 0,7.5", "3,0 10,0 10,10r 0,10r 0,8", "9,0 9,10r 1,10"],
    "K": ["0,0 0,10;9.5,0 0,6.3;3.5,4.2 10,10", "0,0 0,10;10,0 3,5 10,10;0,5 3,5"],
    "L": ["0,0 0,10 10,10"],
    "M": ["0,10 0,0 5,6 10,0 10,10", "0,10 0,0 5,4 10,0 10,10", "0,10 0,0 5,9 10,0 10,10"],
    "N": ["0,10 0,0 10,10 10,0", "0,0 0,10;0,1 10,9;10,0 10,10"],
    "O": ["5,0 10,0R 10,10R 0,10R 0,0R 5,0"],
    "P": [_BOWL],
    "Q": [_RING + ";5.5,7 10.5,10.6", _RING + ";5,7.5 8,11"],
    "R": [_BOWL + ";4.5,5.5 10,10", _BOWL + " 10,5.5r 10,10"],
    "S": ["10,2 10,0r 0,0r 0,4.8r 10,4.8r 10,10r 0,10r 0,8", "9.6,2 9.6,0r 0,0r 0,3.8r 10,5.8r 10,10r 0,10r 0,8"],
    "T": ["0,0 10,0;5,0 5,10"],
    "U": ["0,0 0,10r 10,10r 10,0"],
    "V": ["0,0 5,10 10,0", "0,0 0,4 5,10 10,4 10,0"],
    "W": ["0,0 2.2,10 5,3 7.8,10 10,0", "0,0 0,10 5,5 10,10 10,0", "0,0 2,10 5,0.5 8,10 10,0"],
    "X": ["0,0 10,10;10,0 0,10"],
    "Y": ["0,0 5,5.2 10,0;5,5.2 5,10"],
    "Z": ["0,0 10,0 0,10 10,10", "0,0 10,0 10,1.2 0,8.8 0,10 10,10"],
    "0": ["5,0 9.2,0r 9.2,10r 0.8,10r 0.8,0r 5,0", _RING],
    "1": ["2,2.2 6,0 6,10", "5,0 5,10", "2,1.5 5,0 5,10;1.5,10 8.5,10", "2.5,0 6,0 6,10"],
    "2": ["0,2.2 0,0r 10,0r 10,4r 0,9 0,10 10,10", "0,2.2 0,0r 10,0r 10,4.5r 0,6r 0,10 10,10"],
    "3": ["0,2 0,0r 9.6,0r 9.6,4.8r 4,4.8 10,4.8r 10,10r 0,10r 0,8", "0,0 9.5,0 4,4 10,4r 10,10r 0,10r 0,8.2"],
    "4": ["7.5,10 7.5,0 0,7.2 10,7.2", "5.5,0 0,7.5 10,7.5;7.5,4.5 7.5,10", "1,0 0,6.5 10,6.5;7.5,1 7.5,10"],
    "5": ["9.4,0 0.4,0 0.4,4.2 10,4.2r 10,10r 0,10r 0,8", "9.4,0 1,0 0.5,4.6 3,3.8 10,3.8r 10,10r 0,10"],
    "6": ["9.6,1.8 9.6,0r 0,0r 0,10r 10,10r 10,4.4r 0,4.4", "7,0 0,4r 0,10r 10,10r 10,4.4r 1,4.4"],
    "7": ["0,0 10,0 3.5,10", "0,2 0,0 10,0 3.5,10", "0,0 10,0 4,6r 4,10"],
    "8": ["5,0 9.5,0r 9.5,4.7r 0.5,4.7r 0.5,0r 5,0;5,4.7 10,4.7r 10,10r 0,10r 0,4.7r 5,4.7"],
    "9": ["0.4,8.2 0.4,10r 10,10r 10,0r 0,0r 0,5.6r 10,5.6", "3,10 10,6r 10,0r 0,0r 0,5.6r 9,5.6"],
}
HEIGHT = 48
_OVERSAMPLE = 4


@dataclass(frozen=True)
class StrokeStyle:
    """The shape of stroked characters. Sizes are shares of the character height."""

    width: float = 0.56
    weight: float = 0.15
    rounding: float = 0.2
    form_seed: int | None = None
    """Picks among each character's forms; None takes the plainest."""


def stroke_glyph(character: str, style: StrokeStyle) -> Pixels:
    """The character's coverage, HEIGHT pixels high."""
    forms = STROKES[character]
    form = forms[0] if style.form_seed is None else random.Random(f"{style.form_seed}{character}").choice(forms)
    height = HEIGHT * _OVERSAMPLE
    width, pen = round(style.width * height), round(style.weight * height)
    canvas = np.zeros((height, width), np.uint8)
    for stroke in form.split(";"):
        words = stroke.split()
        points = np.array([word.rstrip("rR").split(",") for word in words], float)
        points = points / 10 * (width - pen, height - pen) + pen / 2
        radii = [{"r": style.rounding, "R": style.rounding * 1.6}.get(word[-1], 0) * height for word in words]
        cv2.polylines(canvas, [_rounded(points, radii).round().astype(np.int32)], False, 255, pen)
    return np.asarray(cv2.resize(canvas, (width // _OVERSAMPLE, HEIGHT), interpolation=cv2.INTER_AREA), np.uint8)


def _rounded(points: np.ndarray, radii: list[float]) -> np.ndarray:
    along = np.linspace(0, 1, 9)[:, None]
    path = []
    for index, (corner, radius) in enumerate(zip(points, radii, strict=True)):
        if not radius:
            path.append(corner[None])
            continue
        ends = []
        for neighbour in (index - 1, index + 1):
            towards = points[neighbour] - corner
            ends.append(corner + towards * min(radius / np.hypot(*towards), 0.5 if radii[neighbour] else 1))
        path.append((1 - along) ** 2 * ends[0] + 2 * along * (1 - along) * corner + along**2 * ends[1])
    return np.concatenate(path)


def stroke_text(text: str, style: StrokeStyle, gap: int = 5) -> Pixels:
    """A line of text as an ink mask, HEIGHT pixels high."""
    blank = np.zeros((HEIGHT, HEIGHT // 3), np.uint8)
    glyphs = [blank if character == " " else stroke_glyph(character, style) for character in text]
    return np.hstack([np.pad(glyph, ((0, 0), (gap // 2, gap - gap // 2))) for glyph in glyphs])
