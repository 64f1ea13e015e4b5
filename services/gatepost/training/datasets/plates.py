"""The real plates of the open sets: where each is in its photo and, for some, its text."""

import csv
import pickle
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gatepost.enrolment.folders import pictures_in
from gatepost.platform.progress import track
from gatepost.training.datasets.labelled import Label, Photo, is_held_back, read_labelled
from gatepost.vision.picture import Pixels, in_grey, no_larger_than, read_picture
from gatepost.vision.quads import Quad, box_of, quad_of

PLATE_SETS = {"street_full": 4, "indonesia_full": 2, "dashcam_full": 1}
"""Each set, and how often its plates are drawn. The last two have one typeface each, and their cars recur."""
TEXT_SETS = ("street_plate_text", "indonesia_plate_text")
SCENERY_SETS = ("empty_roads", "highway")
MORE_TEXTS = Path(__file__).with_name("more_plate_texts.csv")
"""Model-labelled texts of plates that the text sets leave out."""
CUT = "#"
"""The text of a plate that is partly hidden."""
STORED_SIDE = 1280
"""The longest side, in pixels, at which a photo is kept. All of them then take about 3 GB of memory."""
MIN_OUTLINE_FIT = 0.9
"""The share of an outline's area that its four corners must span, or only its box is used. Chosen by eye."""


@dataclass(frozen=True)
class RealPlate:
    """A labelled plate in a photo."""

    quad: Quad
    has_corners: bool
    """Otherwise the quad is only the box around the plate."""
    text: str | None
    """With "/" between two rows. None if it was not labelled."""


@dataclass(frozen=True)
class PlatePhoto:
    """A photo in grey, with its plates and how often they are drawn."""

    grey: Pixels
    plates: list[RealPlate]
    weight: int
    held_back: bool


def plate_photos(open_data: Path, work: Path) -> list[PlatePhoto]:
    """Photos with plates, and roads without any. Decoding them takes a minute, so they are cached in `work`."""
    cache = work / "plate_photos.pickle"
    if not cache.exists():
        texts, photos = _texts(open_data), []
        for name, weight in PLATE_SETS.items():
            labelled = read_labelled(open_data / name)
            uses = Counter(_key(photo) for photo in labelled)
            for photo in track(labelled, f"Reading {name}"):
                photos.append(_loaded(photo, texts if uses[_key(photo)] == 1 else {}, weight))
        photos += [_loaded(Photo(path), {}, 1) for name in SCENERY_SETS for path in pictures_in(open_data / name)]
        work.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps(photos))
    cached: list[PlatePhoto] = pickle.loads(cache.read_bytes())
    return cached


def training_photos(open_data: Path, work: Path) -> list[PlatePhoto]:
    return [photo for photo in plate_photos(open_data, work) if not photo.held_back]


def _key(photo: Photo) -> str:
    """The text sets name a plate by the start of its photo's name, without the exporter's suffixes."""
    return photo.path.stem.split(".rf.")[0][:40].removesuffix("_jpg")


def _texts(open_data: Path) -> dict[str, str]:
    """By the photo's key and the plate's place among its labels."""
    texts = {row["plate"]: row["text"] for row in csv.DictReader(MORE_TEXTS.read_text().splitlines())}
    for name in TEXT_SETS:
        for row in csv.DictReader((open_data / name / "labels.csv").read_text().splitlines()):
            photo, _, place = Path(row["file"]).stem.rsplit("_", 2)
            texts[f"{photo.removesuffix('_jpg')}_{place}"] = row["text"]
    return texts


def _loaded(photo: Photo, texts: dict[str, str], weight: int) -> PlatePhoto:
    whole = read_picture(photo.path)
    grey = no_larger_than(in_grey(whole), STORED_SIDE)
    plates = []
    for place, label in enumerate(photo.labels):
        corners = _corners(label)
        quad = (quad_of(label.box) if corners is None else corners) * np.float32(grey.shape[1] / whole.shape[1])
        if box_of(quad).area >= 4:
            plates.append(RealPlate(quad, corners is not None, texts.get(f"{_key(photo)}_{place}")))
    # One car recurs in many photos, so a photo with a text is held back by that text.
    text = next((plate.text for plate in plates if plate.text and plate.text != CUT), None)
    return PlatePhoto(grey, plates, weight, is_held_back(text) if text else photo.held_back)


def _corners(label: Label) -> Quad | None:
    if len(label.outline) < 8 or not label.box.area:
        return None
    points = np.array(label.outline, np.float32).reshape(-1, 2)
    x, y = ((points - points.min(0)) / np.ptp(points, axis=0)).T
    quad = points[[(x + y).argmin(), (x - y).argmax(), (x + y).argmax(), (x - y).argmin()]]
    return quad if cv2.contourArea(quad) >= MIN_OUTLINE_FIT * cv2.contourArea(points) > 0 else None
