"""Sets one line of plate text.

In a pattern, L is a letter, 9 a digit, X either, l a short letter, and ":" two stacked letters. The rest is not text:
a space, "_" (a thin space), "-", "." and "," (a low and a middle dot), "*" (an emblem), "%" (two seals),
"&" (a symbol or picture) and "#" (a character of another script).
"""

import random
import string
from dataclasses import dataclass

import numpy as np

from gatepost.training.synthetic_plates import marks
from gatepost.training.synthetic_plates.canvas import Edges
from gatepost.training.synthetic_plates.strokes import HEIGHT
from gatepost.training.synthetic_plates.typefaces import Face
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels, resized

MARGIN = 16  # Pixels of room for accents, above the characters.
_SHORT = 49  # Pixels; GOST letters are 58 mm high beside digits of 76 mm.
_ACCENTS = {"A": "¨°", "O": "¨/", "U": "¨", "C": "ˇ", "S": "ˇ", "Z": "ˇ"}
# Shares of a digit's width, chosen by eye.
_MARK_WIDTHS = {" ": (0.15, 0.7), "-": (0.3, 0.55), "*": (0.5, 1), "%": (0.7, 0.95), "&": (1, 1.9), "#": (1, 1.1)}
_DOT_WIDTH = (0.18, 0.28)
_SOLID = np.full((4, 4), 255, np.uint8)


@dataclass(frozen=True)
class Lettering:
    face: Face
    letters: str
    fixed_pitch: bool
    accent_share: float
    any_character: bool


class Line:
    """A line's coverage, its text and its characters' boxes. The gap is a share of a digit's width."""

    def __init__(self, pattern: str, lettering: Lettering, gap: float, rng: random.Random) -> None:
        self._lettering, self._rng = lettering, rng
        self.cell: int = lettering.face["8"].shape[1]
        self.text = ""
        self.boxes: list[Edges] = []
        self._ink = np.zeros((MARGIN + HEIGHT, 128 * len(pattern)), np.uint8)
        x, spacing = 0, max(1, round(gap * self.cell))
        for kind in pattern:
            x += spacing + (self._text(kind, x) if kind in "L9Xl:" else self._mark(kind, x))
        self.ink: Pixels = self._ink[:, : x - spacing]

    def _text(self, kind: str, x: int) -> int:
        if kind == ":":
            width, height = round(self.cell * self._rng.uniform(0.55, 0.8)), self._rng.randint(24, 30)
            for top in (0, HEIGHT - height):
                character = self._rng.choice(string.ascii_uppercase)
                own = min(width, max(2, self._lettering.face[character].shape[1] * width // self.cell))
                self._character(character, x + (width - own) // 2, top, own, height)
            return width
        choices = ALPHABET if kind == "X" or self._lettering.any_character else self._lettering.letters
        character = self._rng.choice(string.digits if kind == "9" and not self._lettering.any_character else choices)
        height = _SHORT if kind == "l" else HEIGHT
        width = max(2, round(self._lettering.face[character].shape[1] * (0.85 if kind == "l" else 1)))
        advance = max(width, self.cell if self._lettering.fixed_pitch else self.cell // 3)
        left = x + (advance - width) // 2
        self._character(character, left, HEIGHT - height, width, height)
        if character in _ACCENTS and kind == "L" and self._rng.random() < self._lettering.accent_share:
            self._accent(self._rng.choice(_ACCENTS[character]), left, width)
        return advance

    def _character(self, character: str, x: int, top: int, width: int, height: int) -> None:
        self._put(self._lettering.face[character], x, top, width, height)
        self.text += character
        self.boxes.append((x, top, x + width, top + height))

    def _accent(self, accent: str, x: int, width: int) -> None:
        face = self._lettering.face
        if accent == "¨":
            for left in (x + width // 8, x + width - width // 8 - 8):
                self._put(_SOLID, max(0, left), -10, 8, 8)
        elif accent == "/":
            self._put(face["Z"][12:-12], x, 0, width, HEIGHT)
        else:
            self._put(face["V" if accent == "ˇ" else "O"], x + width // 4, -12, width // 2, 10)

    def _mark(self, kind: str, x: int) -> int:
        rng, variant = self._rng, self._rng.randrange(marks.VARIANTS)
        width = min(100, round(self.cell * rng.uniform(*_MARK_WIDTHS.get(kind, _DOT_WIDTH))))
        if kind in "-.,":
            height = rng.randint(6, 10)
            self._put(_SOLID, x, HEIGHT - height if kind == "." else (HEIGHT - height) // 2, width, height)
        elif kind in "*&":
            height = min(HEIGHT, round(width * rng.uniform(0.9, 1.5)))
            self._put(
                (marks.emblem if kind == "*" else marks.symbol)(variant), x, (HEIGHT - height) // 2, width, height
            )
        elif kind == "%":
            for top, height in ((2, rng.randint(22, 27)), (33, 30)):
                self._put(marks.emblem(3 * rng.randrange(64)) // rng.choice([1, 2, 2]), x, top, width, height)
        elif kind == "#":
            self._put(marks.foreign_character(variant), x, 0, width, HEIGHT)
        return width

    def _put(self, mark: Pixels, x: int, top: int, width: int, height: int) -> None:
        place = self._ink[MARGIN + top : MARGIN + top + height, x : x + width]
        np.maximum(place, mark if mark.shape == place.shape else resized(mark, (width, height)), out=place)
