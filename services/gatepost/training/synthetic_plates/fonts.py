"""Installed fonts that resemble plate lettering."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gatepost.platform.errors import UserError
from gatepost.training.synthetic_plates.strokes import HEIGHT
from gatepost.training.synthetic_plates.typefaces import Face, trimmed
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import resized

FONTS_BY_PACKAGE = {
    "fonts-liberation": "LiberationSansNarrow-Bold LiberationSansNarrow-Regular LiberationSans-Bold "
    "LiberationMono-Bold LiberationSans-BoldItalic LiberationSerif-Bold",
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
CAPTION_FONTS_BY_PACKAGE = {
    "fonts-liberation": "LiberationSerif-Bold LiberationSerif-BoldItalic LiberationSerif-Regular LiberationSans-Bold",
    "fonts-kaushanscript": "KaushanScript-Regular",
    "fonts-dancingscript": "DancingScript-Bold",
}


@cache
def installed_faces(folder: Path) -> list[Face]:
    return [_rendered(path) for path in _files(folder, FONTS_BY_PACKAGE)]


@cache
def caption_fonts(folder: Path) -> tuple[Path, ...]:
    return _files(folder, CAPTION_FONTS_BY_PACKAGE)


def _files(folder: Path, wanted: dict[str, str]) -> tuple[Path, ...]:
    files = {path.stem: path for path in folder.rglob("*.[ot]tf")}
    needed = [*FONTS_BY_PACKAGE.items(), *CAPTION_FONTS_BY_PACKAGE.items()]
    if absent := sorted({package for package, names in needed if not set(names.split()) <= files.keys()}):
        raise UserError(f"Fonts are missing from {folder}. On Debian: apt-get install {' '.join(absent)}")
    return tuple(files[name] for names in wanted.values() for name in names.split())


def _rendered(path: Path) -> Face:
    font = ImageFont.truetype(path, 128)
    _, top, _, baseline = font.getbbox("HO")
    face = {}
    for character in ALPHABET:
        # A tail below the baseline is squeezed into the character's height, as on a plate.
        bottom = max(baseline, font.getbbox(character)[3])
        image = Image.new("L", (200, int(bottom - top)))
        ImageDraw.Draw(image).text((20, -top), character, 255, font)
        ink = trimmed(np.array(image))
        face[character] = resized(ink, (max(2, int(ink.shape[1] * HEIGHT / (baseline - top))), HEIGHT))
    return face
