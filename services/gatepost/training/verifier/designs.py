"""Random permit designs, from which the verifier learns what tells one design from another."""

import random
import string
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw

from gatepost.domain.geometry import Box
from gatepost.enrolment.permit.inks import another_colour
from gatepost.synthesis.stickers import BLACK, SHAPES, WHITE, Colour, random_colour
from gatepost.training.synthetic_plates.typefaces import Face
from gatepost.vision.picture import Pixels, resized

SIDE = 72
INSETS = {"square": 0.07, "shield": 0.12, "triangle": 0.3, "diamond": 0.24}


@dataclass(frozen=True)
class PrintedLine:
    """One line of text on a design."""

    text: str
    """Its characters, in which each # is a digit of the serial number."""
    place: Box
    ink: int
    band: int | None
    """The colour of any band behind it. Like `ink`, it is an index into the design's colours."""


@dataclass(frozen=True)
class MadeUpDesign:
    """A made-up permit design."""

    shape: str
    aspect: float
    colours: tuple[Colour, ...]
    """The paper, a second colour, white and black."""
    lines: tuple[PrintedLine, ...]
    ornament: str
    rim: tuple[int, int] | None
    """The colour and width of its border, if it has one."""
    faces: list[Face]

    def in_another_colour(self, rng: random.Random) -> "MadeUpDesign":
        """The same design as last year's permit might have had it."""
        colours = list(self.colours)
        colours[0] = another_colour(colours[0], rng)
        if rng.random() < 0.25:
            colours[1] = another_colour(colours[1], rng)
        return replace(self, colours=tuple(colours))

    def drawn(self, rng: random.Random) -> Pixels:
        """One permit of this design as RGBA, with a serial number of its own."""
        whole = Box(0, 0, round(SIDE * self.aspect), SIDE)
        image = Image.new("RGB", whole.rounded()[2:], self.colours[0])
        pen, mask = ImageDraw.Draw(image), Image.new("L", image.size)
        outline = [(x * (whole.x1 - 1), y * (SIDE - 1)) for x, y in SHAPES[self.shape]]
        if self.ornament in ORNAMENTS:
            pen.polygon([(x * whole.x1, y * SIDE) for x, y in ORNAMENTS[self.ornament]], self.colours[1])
        elif self.ornament == "spot":
            pen.ellipse(whole.grown(-0.2, -0.2), self.colours[1])
        for line in self.lines:
            x0, y0, x1, y1 = whole.part(line.place).rounded()
            if line.band is not None:
                pen.rectangle((0, y0 - 4 if y0 > 12 else 0, whole.x1, y1 + 3), self.colours[line.band])
            # A site's artwork may come with its serial number in another font than its permits.
            face = rng.choice(self.faces) if "#" in line.text else self.faces[0]
            glyphs = [face[rng.choice(string.digits) if each == "#" else each] for each in line.text]
            ink = np.hstack([np.pad(glyph, ((0, 0), (2, 2))) for glyph in glyphs])
            image.paste(self.colours[line.ink], (x0, y0), Image.fromarray(resized(ink, (x1 - x0, y1 - y0))))
        if self.rim:
            pen.line([*outline, outline[0]], self.colours[self.rim[0]], self.rim[1])
        ImageDraw.Draw(mask).polygon(outline, 255)
        image.putalpha(mask)
        return np.asarray(image)


ORNAMENTS: dict[str, list[tuple[float, float]]] = {
    "side": [(0, 0), (0.28, 0), (0.28, 1), (0, 1)],
    "half": [(0, 0), (1, 0), (1, 0.45), (0, 0.45)],
    "foot": [(0, 0.72), (1, 0.72), (1, 1), (0, 1)],
    "corner": [(0, 0), (1, 0), (0, 1)],
    "sash": [(0, 0.75), (0.75, 0), (1, 0), (1, 0.25), (0.25, 1), (0, 1)],
}


def random_design(rng: random.Random, faces: list[Face], like: MadeUpDesign | None = None) -> MadeUpDesign:
    """A random design. One that is `like` another shares its colours, and half of the time its shape."""
    shape = rng.choice(["square", "square", "square", "disc", "disc", *SHAPES])
    aspect = rng.choice([1, rng.uniform(0.7, 1), rng.uniform(1, 2)]) if shape == "square" else rng.uniform(0.85, 1.25)
    colours: tuple[Colour, ...] = (
        WHITE if rng.random() < 0.25 else random_colour(rng),
        random_colour(rng),
        WHITE,
        BLACK,
    )
    if like:
        colours = like.colours
        shape, aspect = (like.shape, like.aspect) if rng.random() < 0.5 else (shape, aspect)
    inset, shares = INSETS.get(shape, 0.18), [rng.uniform(1, 3) for _ in range(rng.choice([1, 1, 2, 2, 3, 4]))]
    top, lines = rng.uniform(0.15, 0.36) if len(shares) == 1 else inset, []
    room, serial = 1 - 2 * top, rng.randrange(len(shares))
    for row, share in enumerate(shares):
        tall, band = room * share / sum(shares), rng.choice([1, 1, 2, 3]) if rng.random() < 0.3 else None
        ground = sum(colours[band or 0])
        ink = 1 if abs(sum(colours[1]) - ground) > 250 and rng.random() < 0.5 else 3 if ground > 380 else 2
        word = "".join(rng.choices(string.ascii_uppercase, k=rng.choice([1, 1, 2, 4, 5, 7])))
        text = "#" * rng.randint(3, 5) if row == serial and rng.random() < 0.85 else word
        half = min(0.5 - inset, len(text) * tall * 0.36 / aspect)
        lines.append(PrintedLine(text, Box(0.5 - half, top, 0.5 + half, top + tall * 0.82), ink, band))
        top += tall
    rim = (rng.randint(1, 3), rng.randint(4, 16)) if rng.random() < 0.4 else None
    ornament = rng.choice([*ORNAMENTS, "spot"]) if rng.random() < 0.3 else ""
    return MadeUpDesign(shape, aspect, colours, tuple(lines), ornament, rim, rng.choices(faces, k=3))
