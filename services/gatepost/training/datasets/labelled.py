"""Folders of labelled photos, in COCO, YOLO or VOC form."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import yaml
from PIL import Image

from gatepost.domain.geometry import Box
from gatepost.enrolment.folders import pictures_in
from gatepost.platform.errors import UserError


@dataclass(frozen=True)
class Label:
    """A labelled box in a photo."""

    name: str
    box: Box
    doubtful: bool = False
    """Whether it counts as neither a thing to find nor background."""
    outline: tuple[float, ...] = ()
    classes: Mapping[str, bool] = field(default_factory=dict)
    """For a vehicle, what it is and is not. A class that its set does not tell is left out."""


@dataclass(frozen=True)
class Photo:
    """A picture file with its labels."""

    path: Path
    labels: tuple[Label, ...] = ()
    vehicle_type: str | None = None
    view: str | None = None

    def named(self, *names: str) -> list[Label]:
        return [label for label in self.labels if label.name in names]

    @property
    def vehicles(self) -> list[Label]:
        return [label for label in self.labels if label.classes]

    @property
    def held_back(self) -> bool:
        # Open Images photos recur across sets under the first 16 characters of their name.
        return is_held_back(self.path.name[:16])


def is_held_back(key: str) -> bool:
    """Whether a key falls in the fixed tenth that is never trained on."""
    return zlib.crc32(key.encode()) % 10 == 0


def read_labelled(folder: Path) -> list[Photo]:
    """Reads a folder's photos and their labels, in whichever of the three formats it has."""
    pictures = pictures_in(folder)
    try:
        if coco_files := [path for path in sorted(folder.rglob("*.json")) if '"annotations"' in _text(path)]:
            return [photo for path in coco_files for photo in _read_coco(path, pictures)]
        if voc_files := {path.stem: path for path in folder.rglob("*.xml")}:
            return [_read_voc(path, voc_files[path.stem]) for path in pictures if path.stem in voc_files]
        yolo_files = {path.stem: path for path in folder.rglob("*.txt")}
        if any(path.stem in yolo_files for path in pictures):
            names = _yolo_names(folder)
            return [_read_yolo(path, yolo_files.get(path.stem), names) for path in pictures]
    except (KeyError, IndexError, ValueError, TypeError, OSError, ElementTree.ParseError) as error:
        raise UserError(f"The labels in {folder} cannot be read: {error!r}") from error
    raise UserError(f"{folder} holds no pictures with COCO (.json), YOLO (.txt) or VOC (.xml) labels.")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")


def _read_coco(path: Path, pictures: list[Path]) -> list[Photo]:
    coco = json.loads(_text(path))
    names = {category["id"]: category["name"].lower() for category in coco["categories"]}
    labels = defaultdict(list)
    for note in coco["annotations"]:
        x, y, width, height = note["bbox"]
        outlines = note.get("segmentation")
        outline = tuple(outlines[0]) if outlines and isinstance(outlines, list) else ()
        box = Box(x, y, x + width, y + height)
        labels[note["image_id"]].append(Label(names[note["category_id"]], box, bool(note.get("iscrowd")), outline))
    # Pictures beside the labels come last, so that they win over namesakes in another split.
    by_name = {each.name: each for each in sorted(pictures, key=lambda each: each.is_relative_to(path.parent))}
    return [
        Photo(
            by_name[Path(image["file_name"]).name],
            tuple(labels[image["id"]]),
            image.get("main_vehicle_type"),
            image.get("view"),
        )
        for image in coco["images"]
    ]


def _read_voc(picture: Path, path: Path) -> Photo:
    labels = []
    for thing in ElementTree.parse(path).iter("object"):
        box = Box(*(float(thing.findtext(f"bndbox/{edge}", "")) for edge in ("xmin", "ymin", "xmax", "ymax")))
        labels.append(Label(thing.findtext("name", "").lower(), box, thing.findtext("difficult") == "1"))
    return Photo(picture, tuple(labels))


def _yolo_names(folder: Path) -> dict[int, str]:
    """The class names, from Darknet's list or from the data.yaml of Ultralytics and Roboflow."""
    for path in (*folder.rglob("classes.txt"), *folder.rglob("*.names")):
        return dict(enumerate(_text(path).splitlines()))
    for path in folder.rglob("data*.y*ml"):
        try:
            names = yaml.safe_load(_text(path))["names"]
        except (yaml.YAMLError, KeyError, TypeError) as error:
            raise UserError(f"{path} must be YAML with a list of `names`: {error}") from error
        return {int(at): str(name) for at, name in (names.items() if isinstance(names, dict) else enumerate(names))}
    return {}


def _read_yolo(picture: Path, path: Path | None, names: dict[int, str]) -> Photo:
    with Image.open(picture) as image:
        whole = Box(0, 0, *image.size)
    rows = [line.split() for line in _text(path).splitlines() if line.strip()] if path else []
    if odd := next((row for row in rows if not _is_yolo_row(row, names)), None):
        raise ValueError(f"{path}: {' '.join(odd)[:60]} is not a named class's number and a box or an outline")
    labels = (
        _yolo_label(names[int(index)].strip().lower() if names else index, [*map(float, shares)], whole)
        for index, *shares in rows
    )
    return Photo(picture, tuple(labels))


def _is_yolo_row(row: list[str], names: dict[int, str]) -> bool:
    return len(row) >= 5 and len(row) % 2 == 1 and (not names or int(row[0]) in names)


def _yolo_label(name: str, shares: list[float], whole: Box) -> Label:
    """From a box's centre and size, or from an outline's points, in shares of the picture."""
    if len(shares) == 4:
        return Label(name, whole.part(Box.around(*shares)))
    xs, ys = [x * whole.width for x in shares[::2]], [y * whole.height for y in shares[1::2]]
    outline = tuple(each for point in zip(xs, ys, strict=True) for each in point)
    return Label(name, Box(min(xs), min(ys), max(xs), max(ys)), outline=outline)
