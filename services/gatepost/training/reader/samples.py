"""Plate crops as the part detector would cut them, from real and synthetic plates."""

import csv
import math
import random
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gatepost.enrolment.folders import pictures_in
from gatepost.synthesis.camera import as_pixels, clouds, degraded, relit
from gatepost.training.datasets.labelled import is_held_back
from gatepost.training.synthetic_plates.fonts import installed_faces, stroke_faces
from gatepost.training.synthetic_plates.plates import synthetic_plate
from gatepost.vision.picture import Pixels, read_picture, resized
from gatepost.vision.views import PLATE

TEXT_SETS = {"street_plate_text": 3, "indonesia_plate_text": 1}
"""With how often each is drawn: the second is all in one font."""
REAL_SHARE, NO_PLATE_SHARE = 0.22, 0.02


@dataclass(frozen=True)
class RealPlate:
    pixels: Pixels
    text: str
    weight: int


def _grey(path: Path) -> Pixels:
    return np.asarray(cv2.cvtColor(read_picture(path), cv2.COLOR_RGB2GRAY), np.uint8)


class PlateSamples:
    def __init__(self, open_data: Path, fonts: Path) -> None:
        plates = []
        for name, weight in TEXT_SETS.items():
            with (open_data / name / "labels.csv").open(newline="") as file:
                for row in csv.DictReader(file):
                    plates.append(RealPlate(_grey(open_data / name / "images" / row["file"]), row["text"], weight))
        self.held_back = [plate for plate in plates if is_held_back(plate.text)]
        self._real = [plate for plate in plates if not is_held_back(plate.text) for _ in range(plate.weight)]
        self._faces = stroke_faces() + 4 * installed_faces(fonts)
        self._scenes = [_grey(path) for path in pictures_in(open_data / "street_vehicles")[::4]]

    def draw(self, rng: random.Random) -> tuple[Pixels, str]:
        probability = rng.random()
        if probability < NO_PLATE_SHARE:
            pixels, text = self._scenery(rng), ""
        elif probability < NO_PLATE_SHARE + REAL_SHARE:
            plate = rng.choice(self._real)
            pixels, text = _reframed(plate.pixels, rng), plate.text
        else:
            flat, text = synthetic_plate(rng, self._faces)
            pixels = _mounted(flat, self._scenery(rng), rng)
        return _photographed(pixels, rng)[..., None], text

    def _scenery(self, rng: random.Random) -> Pixels:
        scene, (width, height) = rng.choice(self._scenes), PLATE.size
        x, y = rng.randrange(scene.shape[1] - width), rng.randrange(scene.shape[0] - height)
        return scene[y : y + height, x : x + width].copy()


def _corners(width: int, height: int) -> np.ndarray:
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)


def _posed(flat: Pixels, rng: random.Random, tilt: float, margins: tuple[float, float, float, float]) -> np.ndarray:
    """The perspective that turns the plate and fits it into the crop, between least and most margins."""
    height, width = flat.shape
    corners = _corners(width, height) - (width / 2, height / 2)
    corners[:, 1] *= 1 + corners[:, 0] / width * rng.gauss(0, tilt)
    corners[:, 0] += corners[:, 1] * rng.gauss(0, tilt * 1.3)
    corners[:, 1] += corners[:, 0] * math.tan(max(-0.3, min(0.3, rng.gauss(0, tilt * rng.choice([0.4, 1.3])))))
    low, high = corners.min(0), corners.max(0)
    before, after = (np.array([rng.uniform(*margins[:2]), rng.uniform(*margins[2:])]) * (high - low) for _ in "ab")
    placed = (corners - low + before) / (high - low + before + after) * PLATE.size
    return cv2.getPerspectiveTransform(_corners(width, height), placed.astype(np.float32))


def _mounted(flat: Pixels, scenery: Pixels, rng: random.Random) -> Pixels:
    if rng.random() < 0.6:
        scenery = as_pixels(scenery * 0.2 + rng.uniform(0, 200))
    pose = _posed(flat, rng, 0.09, (-0.02, 0.15, -0.04, 0.26))
    return np.asarray(cv2.warpPerspective(flat, pose, PLATE.size, scenery, borderMode=cv2.BORDER_TRANSPARENT), np.uint8)


def _reframed(real: Pixels, rng: random.Random) -> Pixels:
    real = resized(real, (160, max(16, 160 * real.shape[0] // real.shape[1])))
    pose = _posed(real, rng, 0.05, (-0.04, 0.08, -0.1, 0.14))
    pixels = np.asarray(cv2.warpPerspective(real, pose, PLATE.size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
    return 255 - pixels if rng.random() < 0.2 else pixels


def _photographed(pixels: Pixels, rng: random.Random) -> Pixels:
    width, height = PLATE.size
    if rng.random() < 0.5:
        light = 1 - clouds(rng, height, width, rng.randint(2, 6)) * rng.uniform(0, 0.5)
        if rng.random() < 0.35:  # The bumper's shadow.
            light[: rng.randint(height // 5, height * 3 // 5)] *= rng.uniform(0.4, 0.8)
        pixels = as_pixels(pixels * light)
    pixels = relit(pixels, rng)
    if rng.random() < 0.55:
        far = rng.randint(52, 120)
        small = resized(pixels, (far, max(18, round(far * rng.uniform(0.28, 0.55)))))
        return resized(degraded(small, rng, blur=0.7), PLATE.size)
    return degraded(pixels, rng, blur=1.4)
