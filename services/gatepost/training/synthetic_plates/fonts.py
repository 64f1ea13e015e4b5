"""Character shapes for synthetic plates: installed fonts, and stroke lettering in many styles."""

import random
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gatepost.platform.errors import UserError
from gatepost.synthesis.lettering import HEIGHT, StrokeStyle, stroke_glyph
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels, resized

Glyphs = dict[str, Pixels]

FONTS_BY_PACKAGE = {
    "fonts-liberation": "LiberationSansNarrow-Bold LiberationSansNarrow-Regular LiberationSans-Bold "
    "LiberationMono-Bold",
    "fonts-dejavu-extra": "DejaVuSansCondensed-Bold DejaVuSansCondensed DejaVuSerifCondensed-Bold",
    "fonts-roboto-unhinted": "RobotoCondensed-Bold RobotoCondensed-Medium RobotoCondensed-Regular",
    "fonts-open-sans": "OpenSans-CondBold OpenSans-Semibold",
    "fonts-roadgeek": "RG2014B RG2014C RG2014D RG2014EM",
    "fonts-opendin": "OSP-DIN",
    "fonts-bebas-neue": "BebasNeue-Regular BebasNeue-Bold BebasNeue-Book",
    "fonts-routed-gothic": "routed-gothic routed-gothic-narrow",
    "fonts-allerta": "allerta_medium",
    "fonts-b612": "B612-Bold B612Mono-Bold",
    "fonts-league-mono": "LeagueMono-CondensedSemiBold LeagueMono-NarrowMedium",
}


@cache
def installed_faces(folder: Path) -> list[Glyphs]:
    files = {path.stem: path for path in folder.rglob("*.[ot]tf")}
    if absent := [package for package, names in FONTS_BY_PACKAGE.items() if not set(names.split()) <= files.keys()]:
        raise UserError(f"Fonts are missing from {folder}. On Debian: apt-get install {' '.join(absent)}")
    return [_rendered(files[name]) for names in FONTS_BY_PACKAGE.values() for name in names.split()]


@cache
def stroke_faces() -> list[Glyphs]:
    rng = random.Random(0)
    styles = [
        StrokeStyle(rng.uniform(0.42, 0.66), rng.uniform(0.09, 0.18), rng.uniform(0.08, 0.3), seed)
        for seed in range(150)
    ]
    return [{character: stroke_glyph(character, style) for character in ALPHABET} for style in styles]


def _rendered(path: Path) -> Glyphs:
    font = ImageFont.truetype(path, 96)
    _, top, _, bottom = font.getbbox("HOQ")
    glyphs = {}
    for character in ALPHABET:
        image = Image.new("L", (160, int(bottom - top)))
        ImageDraw.Draw(image).text((20, -top), character, 255, font)
        left, _, right, _ = image.getbbox() or (0, 0, 1, 0)
        ink = np.asarray(image)[:, left - 1 : right + 1]
        glyphs[character] = resized(ink, (max(2, ink.shape[1] * HEIGHT // ink.shape[0]), HEIGHT))
    return glyphs
