"""A site's frames with labelled stickers."""

import asyncio
from dataclasses import replace
from pathlib import Path

from gatepost.inference.local import LocalRuntime
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model
from gatepost.platform.progress import track
from gatepost.training.datasets.labelled import Label, Photo, read_labelled
from gatepost.vision.parts import find_parts
from gatepost.vision.picture import read_picture
from gatepost.vision.vehicles import find_vehicles

GLASS = {"windshield", "windscreen"}
"""The label names that mean a windshield."""
OTHER_PARTS = {"plate", "vehicle", "car"}
"""The label names that are left out. Any other name means a sticker."""


def sticker_photos(dataset: Path) -> list[Photo]:
    """Reads a site's labelled set, in which stickers may go under any name."""

    def renamed(photo: Photo) -> Photo:
        kept = (label for label in photo.labels if label.name not in OTHER_PARTS)
        labels = (replace(each, name="windshield" if each.name in GLASS else "sticker") for each in kept)
        return replace(photo, labels=tuple(labels))

    return [renamed(photo) for photo in read_labelled(dataset)]


def has_clear_sticker(photo: Photo) -> bool:
    return any(not each.doubtful for each in photo.named("sticker"))


def with_vehicles(photos: list[Photo], repository: Repository) -> list[Photo]:
    """The frames that show a vehicle. Where the site has not labelled the windshield, the models find it."""
    runtime = LocalRuntime({model: repository.graph(model) for model in (Model.VEHICLE_DETECTOR, Model.PART_DETECTOR)})

    async def completed(photo: Photo) -> Photo | None:
        if photo.named("windshield"):
            return photo
        if not (vehicles := await find_vehicles(runtime, pixels := read_picture(photo.path))):
            return None
        glass = (await find_parts(runtime, pixels, vehicles[0].box)).windshield
        return replace(photo, labels=(*photo.labels, Label("windshield", glass))) if glass else photo

    async def all_completed() -> list[Photo]:
        return [found for photo in track(photos, "Finding windshields") if (found := await completed(photo))]

    return asyncio.run(all_completed())
