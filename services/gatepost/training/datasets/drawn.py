"""Drawn pictures as a labelled set, so that the demo's cars are seen."""

import random
from pathlib import Path

from PIL import Image

from gatepost.platform.progress import track
from gatepost.synthesis.cars import BODIES
from gatepost.synthesis.scene import PAINTS, Car, arrival, empty_lane
from gatepost.synthesis.stickers import random_artwork, random_colour
from gatepost.training.datasets.label_map import Meaning
from gatepost.training.datasets.labelled import Label, Photo
from gatepost.vision.labels import ALPHABET

CARS = 60
"""The number of drawn cars. Chosen by judgement."""
EMPTY_LANES = 8
"""The number of drawn empty lanes. Chosen by judgement."""


def drawn_photos(work: Path) -> list[Photo]:
    """Draws the same labelled pictures each time, into the working folder."""
    folder = work / "drawn"
    folder.mkdir(parents=True, exist_ok=True)
    photos = []
    for seed in track(range(CARS + EMPTY_LANES), "Drawing cars"):
        rng, path = random.Random(seed), folder / f"{seed}.jpg"
        if seed >= CARS:
            Image.fromarray(empty_lane(rng)).save(path, quality=90)
            photos.append(Photo(path))
            continue
        paint, plate = rng.choice([*PAINTS, random_colour(rng)]), "".join(rng.choices(ALPHABET, k=7))
        stickers = [random_artwork(rng) for _ in range(rng.randint(0, 2))]
        scene = arrival(Car(rng.choice(BODIES), paint, plate, stickers), rng, rng.choice([1, rng.uniform(0.5, 1)]))
        Image.fromarray(scene.pixels).save(path, quality=90)
        labels = (
            Label("car", scene.vehicle, classes=Meaning(positive="car").classes),
            Label("plate", scene.plate),
            Label("windshield", scene.windshield, outline=tuple(each for point in scene.glass for each in point)),
            *(Label("sticker", box) for box in scene.stickers),
        )
        photos.append(Photo(path, labels, "car", "front"))
    return photos
