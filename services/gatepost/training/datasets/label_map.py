"""What each data set's labels say about the tree of vehicle classes, so that sets of any detail train together."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError, field_validator

from gatepost.domain.names import name_key
from gatepost.platform.errors import UserError
from gatepost.training.datasets.labelled import Label, Photo, read_labelled
from gatepost.vision.labels import VEHICLE_TREE, lineage

MAP_FILE = "labels.toml"


class Meaning(BaseModel, frozen=True, extra="forbid"):
    """The classes that a label stands for and against.

    A positive class is its ancestors too and is not their siblings. It says nothing of its own children.
    """

    positive: str
    negative: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    @field_validator("*")
    @classmethod
    def in_the_tree(cls, names: str | tuple[str, ...]) -> str | tuple[str, ...]:
        if not VEHICLE_TREE.keys() >= ({names} if isinstance(names, str) else set(names)):
            raise ValueError("not a class")
        return names

    @property
    def classes(self) -> dict[str, bool]:
        """Whether the label is each class. A class of which it says nothing is left out."""
        told = {}
        for name in VEHICLE_TREE:
            line = lineage(VEHICLE_TREE, name)
            if not set(line).isdisjoint(self.negative):
                told[name] = False
            elif self.positive not in line[:-1] and set(line).isdisjoint(self.ignored):
                told[name] = name in lineage(VEHICLE_TREE, self.positive)
        return told


LabelMap = dict[str, Meaning | Literal["ignore", "background"]]
"""The meaning of each label name. `ignore` marks a region that is neither vehicle nor background."""

USUAL: LabelMap = {
    **{name: Meaning(positive=name) for name in VEHICLE_TREE},
    **dict.fromkeys(["passenger_car", "sedan", "suv", "taxi"], Meaning(positive="car", negative=("van",))),
    **dict.fromkeys(["ambulance", "other"], Meaning(positive="vehicle")),
    "motorbike": Meaning(positive="motorcycle"),
    "lorry": Meaning(positive="truck"),
    **dict.fromkeys(["ignore", "ignored_region", "dont_care"], "ignore"),
    **dict.fromkeys(["person", "pedestrian", "bicycle", "plate", "windshield", "sticker"], "background"),
}


def read_label_map(folder: Path) -> LabelMap:
    path = folder / MAP_FILE
    if not path.exists():
        return {}
    try:
        return TypeAdapter(LabelMap).validate_python(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise UserError(
            f'{path}: {error.errors()[0]["loc"][0]} must be "ignore", "background" or a table with `positive` and '
            f"perhaps lists `negative` and `ignored`; the classes are {', '.join(VEHICLE_TREE)}."
        ) from error
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error


def read_vehicles(folder: Path) -> list[Photo]:
    """Reads a labelled set, with its labels mapped onto the tree of vehicle classes."""
    return mapped(read_labelled(folder), read_label_map(folder))


def mapped(photos: list[Photo], own: LabelMap) -> list[Photo]:
    """The photos with their labels' classes filled in, from the set's own map or the usual one."""
    meanings = {name_key(name): meaning for name, meaning in (USUAL | own).items()}
    if unknown := {label.name for photo in photos for label in photo.labels if name_key(label.name) not in meanings}:
        raise UserError(
            f"Say in the set's {MAP_FILE} what these labels mean: {', '.join(sorted(unknown))}. For example:\n"
            f'"{min(unknown)}" = {{ positive = "truck" }}  # or "ignore", or "background"'
        )

    def told(label: Label) -> Label:
        meaning = meanings[name_key(label.name)]
        if isinstance(meaning, Meaning):
            return replace(label, classes=meaning.classes)
        return replace(label, classes={"vehicle": True}, doubtful=True) if meaning == "ignore" else label

    return [replace(photo, labels=tuple(map(told, photo.labels))) for photo in photos]
