"""Flat, grey synthetic plates, with their text and the place of each character."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gatepost.training.synthetic_plates import marks, trim
from gatepost.training.synthetic_plates.canvas import Canvas, blend
from gatepost.training.synthetic_plates.fonts import caption_fonts, installed_faces
from gatepost.training.synthetic_plates.formats import FORMATS, FREE_SHARE, Field, Format, free_format
from gatepost.training.synthetic_plates.lines import MARGIN, Lettering, Line
from gatepost.training.synthetic_plates.strokes import HEIGHT
from gatepost.training.synthetic_plates.typefaces import TYPEFACES, Face, drawn_face
from gatepost.vision.picture import Pixels, resized

# Shares of plates, chosen by judgement.
_ANY_CHARACTER_SHARE = 0.08
_OTHER_TYPEFACE_SHARE = 0.12
_FREE_TWO_ROWS_SHARE = 0.15
_EMBOSSED_SHARE = 0.4
_WORN_SHARE = 0.15
_DIRTY_SHARE = 0.25
_RIM_SHARE = 0.7
_BOLTS_SHARE = 0.55


@dataclass(frozen=True)
class SyntheticPlate:
    """A plate from edge to edge, in its true proportions."""

    pixels: Pixels
    text: str
    """With "/" between two rows."""
    characters: np.ndarray
    """Each character's left, top, right and bottom in pixels, in the order of the text."""


class PlateFactory:
    """Draws random plates. Without a folder of installed fonts it uses the drawn typefaces alone."""

    def __init__(self, fonts: Path | None) -> None:
        self._fonts = installed_faces(fonts) if fonts else []
        self._caption_fonts = caption_fonts(fonts) if fonts else ()

    def draw(self, rng: random.Random, two_rows: bool | None = None) -> SyntheticPlate:
        format_ = _format(rng, two_rows)
        canvas = _blank(rng, format_, self._caption_fonts)
        lettering = Lettering(
            self._face(rng, format_),
            format_.letters,
            rng.random() < format_.fixed_pitch_share,
            format_.accent_share,
            rng.random() < _ANY_CHARACTER_SHARE,
        )
        parts = re.split("([/|])", rng.choice(format_.patterns.split(";")))
        ink, text, boxes = np.zeros_like(canvas.pixels), "", []
        scale, stretch = canvas.width / format_.size[0], (rng.uniform(0.92, 1.08), rng.uniform(0.94, 1.04))
        for field, joint, pattern in zip(format_.fields, ["", *parts[1::2]], parts[::2], strict=True):
            line = Line(pattern, lettering, field.gap / field.width * rng.uniform(0.6, 1.25), rng)
            boxes.append(_place(ink, line, field, scale, stretch, rng))
            text += joint.strip("|") + line.text
        characters = np.concatenate(boxes)
        canvas.above, canvas.below = characters[:, 1].min() / canvas.height, characters[:, 3].max() / canvas.height
        _finish(canvas, format_, ink)
        return SyntheticPlate(canvas.pixels, text, characters)

    def _face(self, rng: random.Random, format_: Format) -> Face:
        other = rng.random() < _OTHER_TYPEFACE_SHARE
        name = rng.choice(["font", "mixed"] if other else format_.typefaces.split())
        if name == "font":
            if self._fonts:
                return rng.choice(self._fonts)
            name = "mixed"
        return drawn_face(name, rng.randrange(TYPEFACES[name].cuts))


def _format(rng: random.Random, two_rows: bool | None) -> Format:
    if rng.uniform(0, 100) < FREE_SHARE:
        return free_format(rng, rng.random() < _FREE_TWO_ROWS_SHARE if two_rows is None else two_rows)
    shares, formats = zip(*(each for each in FORMATS if two_rows in (None, each[1].two_rows)), strict=True)
    chosen: Format = rng.choices(formats, shares)[0]
    return chosen


def _blank(rng: random.Random, format_: Format, fonts: tuple[Path, ...]) -> Canvas:
    aspect = format_.size[0] / format_.size[1] * rng.uniform(0.98, 1.02)
    width = round(min(256, 116 * aspect))
    paper, paint = rng.choice([rng.randint(200, 255), rng.randint(150, 255)]), rng.randint(0, rng.choice([45, 85]))
    if rng.random() < format_.dark_share:
        paper, paint = paint + rng.randint(0, 15), max(paper, 190)
    return Canvas(rng, width, round(width / aspect), paper, paint, fonts)


def _place(
    ink: Pixels, line: Line, field: Field, scale: float, stretch: tuple[float, float], rng: random.Random
) -> np.ndarray:
    """Centres the line in its field, narrowed if it is too long, and returns its characters' boxes."""
    room, tall = (field.right - field.left) * scale, field.height * scale * stretch[1]
    width = round(min(room * rng.uniform(0.96, 1), line.ink.shape[1] / line.cell * field.width * scale * stretch[0]))
    height = round(tall * line.ink.shape[0] / HEIGHT)
    left = round(field.left * scale + (room - width) * rng.uniform(0.4, 0.6))
    bottom = round((field.top + field.height / 2) * scale + tall / 2 + rng.uniform(-0.015, 0.015) * ink.shape[0])
    place = ink[max(0, bottom - height) : bottom, left : left + width]
    np.maximum(place, resized(line.ink, (width, height))[-len(place) :], out=place)
    factors = [width / line.ink.shape[1], height / line.ink.shape[0]]
    return np.asarray(np.array(line.boxes) * (factors * 2) + [left, bottom - height + MARGIN * factors[1]] * 2)


def _finish(canvas: Canvas, format_: Format, ink: Pixels) -> None:
    rng = canvas.rng
    for add in format_.trim:
        add(canvas)
    if rng.random() < _RIM_SHARE:
        trim.rim(canvas)
    if rng.random() < _EMBOSSED_SHARE:
        shift = np.array([rng.choice([-1, 0, 1]), rng.choice([1, 1, 2, -1])])
        blend(canvas.pixels, np.roll(ink, shift[::-1], (0, 1)), round(canvas.paper * rng.uniform(0.45, 0.85)))
        blend(canvas.pixels, np.roll(ink, -shift[::-1], (0, 1)), min(255, canvas.paper + rng.randint(10, 60)))
    if rng.random() < _WORN_SHARE:
        wear = resized(marks.texture(rng.randrange(marks.VARIANTS)), (canvas.width, canvas.height))
        ink = np.asarray(cv2.subtract(ink, cv2.multiply(wear, wear, scale=rng.uniform(0.3, 0.7) / 255)), np.uint8)
    blend(canvas.pixels, ink, canvas.paint)
    if rng.random() < format_.frame_share:
        trim.frame(canvas)
    if rng.random() < _BOLTS_SHARE:
        trim.bolts(canvas)
    if rng.random() < _DIRTY_SHARE:
        canvas.stamp(
            marks.texture(rng.randrange(marks.VARIANTS)) // rng.randint(2, 6), (0, 0, 1, 1), rng.randint(50, 150)
        )
