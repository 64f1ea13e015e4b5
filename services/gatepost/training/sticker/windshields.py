"""Labelled windshields, cut out with their surroundings."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.enrolment.folders import pictures_in
from gatepost.training.datasets.augment import Framing
from gatepost.training.datasets.labelled import Label, Photo
from gatepost.vision.picture import Pixels, read_picture

STORED_WIDTH = 620
"""The greatest width at which a cut-out is kept, in pixels. Chosen by judgement."""
MARGIN = 0.25, 0.6
"""The surroundings that are kept, as shares of the windshield's width and height. Chosen by judgement."""
MORE_LABELS = Path(__file__).with_name("more_windshields.json")
"""Model-labelled windshields in the open sets' other photos, by the start of each photo's name."""


@dataclass(frozen=True)
class WindshieldCrop:
    """A windshield with its surroundings. All places are in these pixels."""

    pixels: Pixels
    bare: Pixels
    """The same pixels with every sticker painted out."""
    box: Box
    outline: np.ndarray
    stickers: list[Label]


def more_windshields(open_data: Path) -> list[Photo]:
    """The photos that `more_windshields.json` labels."""
    folders = (open_data / name for name in ("street_photos", "street_plates", "indonesia_plates"))
    paths = {key: path for folder in folders for path in pictures_in(folder) for key in (path.stem, path.name[:16])}

    def labels(boxes: dict[str, list[list[int]]]) -> Iterable[Label]:
        for kind, found in boxes.items():
            name = "windshield" if kind == "windshield" else "sticker"
            yield from (Label(name, Box(*box), doubtful=kind == "doubtful") for box in found)

    stored = json.loads(MORE_LABELS.read_text())
    return [Photo(paths[key], tuple(labels(boxes))) for key, boxes in stored.items() if key in paths]


def windshields_in(photos: Iterable[Photo], whole_frames: bool = False) -> list[WindshieldCrop]:
    return [_cut_out(photo, glass, whole_frames) for photo in photos for glass in photo.named("windshield")]


def painted_out(pixels: Pixels, stickers: list[Label]) -> Pixels:
    """The picture with these stickers filled in from their surroundings."""
    holes = np.zeros(pixels.shape[:2], np.uint8)
    for sticker in stickers:
        x0, y0, x1, y1 = sticker.box.grown(0.12, 0.12).rounded()
        cv2.rectangle(holes, (x0 - 1, y0 - 1), (x1, y1), 255, -1)
    return np.asarray(cv2.inpaint(pixels, holes, 3, cv2.INPAINT_TELEA), np.uint8)


def _cut_out(photo: Photo, glass: Label, whole_frame: bool) -> WindshieldCrop:
    picture = read_picture(photo.path)
    window = Box(0, 0, *picture.shape[1::-1]) if whole_frame else glass.box.grown(*MARGIN)
    width = round(window.width if whole_frame else min(STORED_WIDTH, window.width))
    framing = Framing(window, (width, round(window.height * width / window.width)))
    pixels = framing.cut(picture)
    stickers = [
        replace(each, box=framing.box(each.box)) for each in photo.named("sticker") if window.contains_centre(each.box)
    ]
    left, top, right, bottom = glass.box
    roof = 0.1 * glass.box.width
    outline = np.array(glass.outline or (left + roof, top, right - roof, top, right, bottom, left, bottom))
    corners = framing.points(outline.reshape(-1, 2))
    return WindshieldCrop(pixels, painted_out(pixels, stickers), framing.box(glass.box), corners, stickers)
