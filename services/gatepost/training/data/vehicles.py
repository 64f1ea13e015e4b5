"""Every open set's vehicles under one tree of classes, with the teacher filling the gaps."""

from dataclasses import replace
from pathlib import Path

from gatepost.geometry import Box
from gatepost.training.data.labelled import Label, Photo, pictures_in, read_labelled
from gatepost.training.data.teacher import Guess, teacher_guesses

TAUGHT_SETS = [
    "street_windshields",
    "street_plates",
    "indonesia_plates",
    "dashcam_plates",
    "street_vehicles_plates",
    "street_vehicles",
]
RENAMED = {"ambulance": "vehicle", "plat": "plate", "license-plate": "plate", "other": "vehicle"}
"""An ambulance may be a van or a truck, so it teaches objectness alone."""
PARTS = ("plate", "windshield", "sticker")
SURE = 0.9


def vehicles_of(photo: Photo) -> list[Label]:
    return [label for label in photo.labels if label.name not in PARTS]


def open_photos(open_data: Path, work: Path) -> dict[str, list[Photo]]:
    sets = {name: read_labelled(open_data / name) for name in TAUGHT_SETS}
    work.mkdir(parents=True, exist_ok=True)
    guesses = teacher_guesses([photo.path for photos in sets.values() for photo in photos], work / "teacher.json")
    completed = {name: [_completed(photo, guesses[photo.path]) for photo in photos] for name, photos in sets.items()}
    return completed | {"empty_roads": [Photo(path) for path in pictures_in(open_data / "empty_roads")]}


def _completed(photo: Photo, guesses: list[Guess]) -> Photo:
    labels = [replace(label, name=RENAMED.get(label.name, label.name)) for label in photo.labels]
    for name, score, box in sorted(guesses, key=lambda guess: -guess[1]):
        twin = next((label for label in labels if label.name not in PARTS and label.box.iou(box) > 0.55), None)
        if twin is None:
            # The teacher calls vans and pickups trucks, so that word tells nothing here.
            labels.append(Label("vehicle" if name == "truck" else name, box, doubtful=score < SURE))
    sure = [label for label in labels if label.name not in PARTS and not label.doubtful]
    if photo.vehicle_type and sure:
        main = max(sure, key=lambda label: label.box.area)
        name = {"car": "passenger_car"}.get(photo.vehicle_type, RENAMED.get(photo.vehicle_type, photo.vehicle_type))
        labels[labels.index(main)] = replace(main, name=name)
    return replace(photo, labels=tuple(labels))


def carrier(photo: Photo, part: Box) -> Box | None:
    """The vehicle that a plate or windshield is on."""
    holders = [label.box for label in vehicles_of(photo) if not label.doubtful and label.box.holds(part)]
    fitting = [box for box in holders if box.within(part).area > 0.8 * part.area and box.area > 2 * part.area]
    return max(fitting, key=lambda box: box.y1, default=None)
