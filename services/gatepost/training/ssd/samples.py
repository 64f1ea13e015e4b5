"""Training images for the vehicle detector and for the part detector."""

import random
from dataclasses import replace

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.jitter import jittered
from gatepost.training.datasets.augment import Framing, cached_picture, reduced_picture, restyled
from gatepost.training.datasets.labelled import Label, Photo
from gatepost.training.datasets.vehicles import carrier
from gatepost.training.ssd.loss import Truth
from gatepost.training.synthetic_plates.plates import PlateFactory
from gatepost.vision.picture import GREY, Pixels, Size, bounds, crop, resized
from gatepost.vision.views import FRAME, VEHICLE

Sample = tuple[Pixels, Truth]
STORED_SIDE = 640
"""The longest side at which a photo is cached, in pixels. Chosen by judgement."""


def _things(labels: list[Label], framing: Framing, min_share: float, side: float) -> list[Label]:
    """The labels as a framing shows them. One that is mostly cut off, or tiny, becomes doubtful."""
    things = []
    for label in labels:
        whole = framing.box(label.box)
        seen = whole.intersection(Box(0, 0, *framing.size))
        if seen.area > 0:
            slight = seen.area < min_share * whole.area or seen.area < side**2
            things.append(replace(label, box=seen, doubtful=label.doubtful or slight))
    return things


class VehicleSamples:
    """A source of random training images for the vehicle detector."""

    def __init__(self, photos: list[Photo]) -> None:
        self._photos = photos

    def draw(self, rng: random.Random) -> Sample:
        if rng.random() < 0.25:
            image, things = self._side_by_side(rng)
        else:
            image, things = self._view(rng, FRAME.size)
        return restyled(image, rng), Truth(things, frozenset({"vehicle"}))

    def _side_by_side(self, rng: random.Random) -> tuple[Pixels, list[Label]]:
        """A mosaic of four photos.

        Most photos are filled by one vehicle, while a gate camera also sees a queue and parked cars.
        """
        (width, height), rows, things = FRAME.size, [], []
        split = round(height * rng.uniform(0.35, 0.65))
        for top, tall in ((0, split), (split, height - split)):
            cut, tiles = round(width * rng.uniform(0.35, 0.65)), []
            for left, wide in ((0, cut), (cut, width - cut)):
                tile, labels = self._view(rng, (wide, tall), near=True)
                tiles.append(tile)
                things += [replace(each, box=Box(*np.add(each.box, (left, top) * 2).tolist())) for each in labels]
            rows.append(np.hstack(tiles))
        return np.vstack(rows), things

    def _view(self, rng: random.Random, size: Size, near: bool = False) -> tuple[Pixels, list[Label]]:
        photo = rng.choice(self._photos)
        pixels, scale = reduced_picture(photo.path, STORED_SIDE)
        whole, probability = bounds(pixels), rng.uniform(0, 0.8 if near else 1)
        if probability < 0.55:
            window = jittered(whole, rng, -0.16, 0.06)
        elif probability < 0.8:
            window = jittered(whole, rng, -0.42, 0)
        else:
            window = jittered(whole, rng, -0.2, rng.uniform(0.4, 1.2))
        framing = Framing(window, size, rng.random() < 0.5, rng.choice([0, 0, rng.gauss(0, 4)]))
        image = framing.cut(pixels)
        if probability >= 0.8:
            outside = framing.cut(np.zeros(pixels.shape[:2], np.uint8)) > 8
            np.copyto(image, self._backdrop(rng), where=outside[..., None])
        labels = [replace(label, box=label.box.scaled(scale)) for label in photo.vehicles]
        return image, _things(labels, framing, 0.2, 16)

    def _backdrop(self, rng: random.Random) -> Pixels:
        """A part of some photo that shows no vehicle, or grey where vehicles fill them all."""
        for _ in range(100):
            photo, x, y = rng.choice(self._photos), rng.uniform(0, 0.7), rng.uniform(0, 0.75)
            pixels, scale = reduced_picture(photo.path, STORED_SIDE)
            window = bounds(pixels).part(Box(x, y, x + 0.3, y + 0.25))
            if not any(label.box.scaled(scale).intersection(window).area for label in photo.labels):
                return crop(pixels, window, FRAME.size)
        return np.full((*FRAME.size[::-1], 3), GREY, np.uint8)


def vehicles_with_parts(photo: Photo) -> list[Box]:
    """The boxes of the vehicles that have a labelled windshield, or else a large enough plate."""
    parts = photo.named("windshield") or [label for label in photo.named("plate") if label.box.width >= 18]
    return list(dict.fromkeys(box for label in parts if (box := carrier(photo, label.box))))


class PartSamples:
    """A source of random training images for the part detector."""

    def __init__(self, photos: list[Photo]) -> None:
        vehicles = [(photo, box) for photo in photos for box in vehicles_with_parts(photo)]
        # Few sets label the windshield, so those that do are drawn more often.
        self._vehicles = vehicles + [(photo, box) for photo, box in vehicles if photo.named("windshield")]

    def draw(self, rng: random.Random) -> Sample:
        photo, vehicle = rng.choice(self._vehicles)
        pixels, labels = cached_picture(photo.path), photo.named("plate", "windshield")
        glass = photo.named("windshield")
        if glass and rng.random() < 0.4:
            vehicle = _front_alone(vehicle, [label.box for label in labels if vehicle.contains_centre(label.box)])
        window = jittered(vehicle, rng, -0.06, 0.2) if rng.random() < 0.8 else jittered(vehicle, rng, -0.25, 0.35)
        framing = Framing(window, VEHICLE.size, rng.random() < 0.5, rng.choice([0, rng.gauss(0, 4)]))
        if glass and rng.random() < 0.4:
            pixels = _with_glare(pixels, glass[0], rng)
        if rng.random() < 0.25:
            pixels, labels = _with_other_plate(pixels, labels, vehicle, rng)
        things = _things([replace(label, classes={label.name: True}) for label in labels], framing, 0.55, 6)
        main = max(photo.vehicles, key=lambda label: label.box.area).box
        complete = {"plate", "windshield"} if glass or (photo.view == "rear" and vehicle == main) else {"plate"}
        if not glass:
            things = [replace(thing, classes={**thing.classes, "windshield": False}) for thing in things]
        return restyled(framing.cut(pixels), rng), Truth(things, frozenset(complete))


def _front_alone(vehicle: Box, parts: list[Box]) -> Box:
    """The vehicle's box, narrowed to its front.

    Most photos show a flank too, while a gate camera sees the front fill the crop.
    """
    left, right = min(box.x0 for box in parts), max(box.x1 for box in parts)
    return vehicle.intersection(Box(left, vehicle.y0, right, vehicle.y1).grown(0.18, 0))


def _with_other_plate(
    pixels: Pixels, labels: list[Label], vehicle: Box, rng: random.Random
) -> tuple[Pixels, list[Label]]:
    """Pastes a synthetic plate over the real one.

    Few photos show a plate of two rows, and a box around its lower row alone would be read as another plate.
    """
    old = next((each for each in labels if each.name == "plate" and vehicle.contains_centre(each.box)), None)
    if old is None:
        return pixels, labels
    flat = PlateFactory(None).draw(rng, two_rows=rng.random() < 0.7).pixels
    width = old.box.width * rng.uniform(1, 1.1)
    height = max(old.box.height * 1.05, width * flat.shape[0] / flat.shape[1] * rng.uniform(0.75, 1))
    x0, y0, x1, y1 = Box.around(*old.box.centre, width, height).intersection(bounds(pixels)).rounded()
    paper = np.array(rng.choice([(1, 1, 1), (1, 1, 1), (1, 0.8, 0.15)])) * rng.uniform(0.6, 1)
    pixels = pixels.copy()
    pixels[y0:y1, x0:x1] = resized(flat, (x1 - x0, y1 - y0))[..., None] * paper
    return pixels, [Label("plate", Box(x0, y0, x1, y1)) if each is old else each for each in labels]


def _with_glare(pixels: Pixels, windshield: Label, rng: random.Random) -> Pixels:
    """The picture with a bright sky mirrored in its windshield."""
    outline = np.array(windshield.outline).reshape(-1, 2).round().astype(np.int32)
    bright = cv2.fillPoly(pixels.copy(), [outline], [rng.randint(190, 255) for _ in range(3)])
    strength = rng.uniform(0.2, 0.85)
    return np.asarray(cv2.addWeighted(bright, strength, pixels, 1 - strength, 0), np.uint8)
