"""Training images for the vehicle detector and for the part detector."""

import random
from dataclasses import replace

import cv2
import numpy as np

from gatepost.geometry import Box
from gatepost.training.data.augment import Framing, cached_picture, jittered, restyled
from gatepost.training.data.labelled import Label, Photo
from gatepost.training.data.vehicles import carrier, vehicles_of
from gatepost.training.ssd.loss import Thing, Truth
from gatepost.training.synthesis.fonts import stroke_faces
from gatepost.training.synthesis.plates import synthetic_plate
from gatepost.vision.labels import VEHICLE_TREE, lineage
from gatepost.vision.picture import Pixels, bounds, crop, resized
from gatepost.vision.views import FRAME, VEHICLE

Sample = tuple[Pixels, Truth]


def vehicle_classes(name: str) -> dict[str, bool]:
    """A label is its ancestors too, is not their siblings, and says nothing of its own children."""
    if name == "passenger_car":
        return vehicle_classes("car") | {"van": False}
    line = lineage(VEHICLE_TREE, name)
    return {each: each in line for each in VEHICLE_TREE if name not in lineage(VEHICLE_TREE, each)[:-1]}


def _things(labels: list[tuple[Label, dict[str, bool]]], framing: Framing, least: float, side: float) -> list[Thing]:
    things = []
    for label, classes in labels:
        whole = framing.box(label.box)
        seen = whole.within(Box(0, 0, *framing.size))
        if seen.area > 0:
            slight = seen.area < least * whole.area or seen.area < side**2
            things.append(Thing(seen, classes, label.doubtful or slight))
    return things


class VehicleSamples:
    def __init__(self, sets: dict[str, list[Photo]]) -> None:
        self._photos = [photo for photos in sets.values() for photo in photos if not photo.held_back]

    def draw(self, rng: random.Random) -> Sample:
        photo = rng.choice(self._photos)
        pixels = cached_picture(photo.path)
        whole, chance = bounds(pixels), rng.random()
        if chance < 0.5:
            window = jittered(whole, rng, -0.22, 0.08)
        elif chance < 0.65:
            window = jittered(whole, rng, -0.4, 0)
        else:  # Most photos are filled by their vehicle, while a gate camera also sees it far off.
            window = jittered(whole, rng, -0.2, rng.uniform(0.5, 1.5))
        framing = Framing(window, FRAME.size, rng.random() < 0.5, rng.choice([0, rng.gauss(0, 4)]))
        image = framing.cut(pixels)
        if chance >= 0.65:
            outside = framing.cut(np.zeros(pixels.shape[:2], np.uint8)) > 8
            image[outside] = self._backdrop(rng)[outside]
        labels = [(label, vehicle_classes(label.name)) for label in vehicles_of(photo)]
        return restyled(image, rng), Truth(_things(labels, framing, 0.2, 16), frozenset({"vehicle"}))

    def _backdrop(self, rng: random.Random) -> Pixels:
        """A part of some photo that shows no vehicle."""
        while True:
            photo = rng.choice(self._photos)
            pixels = cached_picture(photo.path)
            for _ in range(8):
                x, y = rng.uniform(0, 0.7), rng.uniform(0, 0.75)
                window = bounds(pixels).part(Box(x, y, x + 0.3, y + 0.25))
                if photo.labels and not any(label.box.within(window).area for label in photo.labels):
                    return crop(pixels, window, FRAME.size)


def vehicles_with_parts(photo: Photo) -> list[Box]:
    parts = photo.named("windshield") or [label for label in photo.named("plate") if label.box.width >= 18]
    return list(dict.fromkeys(box for label in parts if (box := carrier(photo, label.box))))


class PartSamples:
    def __init__(self, sets: dict[str, list[Photo]]) -> None:
        photos = [photo for photos in sets.values() for photo in photos if not photo.held_back]
        vehicles = [(photo, box) for photo in photos for box in vehicles_with_parts(photo)]
        # Few sets label the windshield, so those that do are drawn more often.
        self._vehicles = vehicles + [(photo, box) for photo, box in vehicles if photo.named("windshield")]

    def draw(self, rng: random.Random) -> Sample:
        photo, vehicle = rng.choice(self._vehicles)
        pixels, labels = cached_picture(photo.path), photo.named("plate", "windshield")
        glass = photo.named("windshield")
        if glass and rng.random() < 0.4:
            vehicle = _front_alone(vehicle, [label.box for label in labels if vehicle.holds(label.box)])
        window = jittered(vehicle, rng, -0.06, 0.2) if rng.random() < 0.8 else jittered(vehicle, rng, -0.25, 0.35)
        framing = Framing(window, VEHICLE.size, rng.random() < 0.5, rng.choice([0, rng.gauss(0, 4)]))
        if glass and rng.random() < 0.4:
            pixels = _with_glare(pixels, glass[0], rng)
        if rng.random() < 0.25:
            pixels, labels = _with_other_plate(pixels, labels, vehicle, rng)
        things = _things([(label, {label.name: True}) for label in labels], framing, 0.55, 6)
        main = max(vehicles_of(photo), key=lambda label: label.box.area).box
        complete = {"plate", "windshield"} if glass or (photo.view == "rear" and vehicle == main) else {"plate"}
        if not glass:
            things = [replace(thing, classes=thing.classes | {"windshield": False}) for thing in things]
        return restyled(framing.cut(pixels), rng), Truth(things, frozenset(complete))


def _front_alone(vehicle: Box, parts: list[Box]) -> Box:
    """Most photos show a flank too, while a gate camera sees the front fill the crop."""
    left, right = min(box.x0 for box in parts), max(box.x1 for box in parts)
    return vehicle.within(Box(left, vehicle.y0, right, vehicle.y1).grown(0.18, 0))


def _with_other_plate(
    pixels: Pixels, labels: list[Label], vehicle: Box, rng: random.Random
) -> tuple[Pixels, list[Label]]:
    """Few photos show a plate of two rows, and a box around its lower row alone would be read as another plate."""
    old = next((each for each in labels if each.name == "plate" and vehicle.holds(each.box)), None)
    if old is None:
        return pixels, labels
    flat, _ = synthetic_plate(rng, stroke_faces(), two_rows_share=0.7)
    width = old.box.width * rng.uniform(1, 1.1)
    height = max(old.box.height * 1.05, width * flat.shape[0] / flat.shape[1] * rng.uniform(0.75, 1))
    x0, y0, x1, y1 = Box.around(*old.box.centre, width, height).within(bounds(pixels)).rounded()
    paper = np.array(rng.choice([(1, 1, 1), (1, 1, 1), (1, 0.8, 0.15)])) * rng.uniform(0.6, 1)
    pixels = pixels.copy()
    pixels[y0:y1, x0:x1] = resized(flat, (x1 - x0, y1 - y0))[..., None] * paper
    return pixels, [Label("plate", Box(x0, y0, x1, y1)) if each is old else each for each in labels]


def _with_glare(pixels: Pixels, windshield: Label, rng: random.Random) -> Pixels:
    """Glass that mirrors a bright sky."""
    outline = np.array(windshield.outline).reshape(-1, 2).round().astype(np.int32)
    bright = cv2.fillPoly(pixels.copy(), [outline], [rng.randint(190, 255) for _ in range(3)])
    strength = rng.uniform(0.2, 0.85)
    return np.asarray(cv2.addWeighted(bright, strength, pixels, 1 - strength, 0), np.uint8)
