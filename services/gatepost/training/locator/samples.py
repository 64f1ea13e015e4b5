"""Training images for the plate locator: real photos, turned and scaled, with real and synthetic plates."""

import math
import random
import string
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, degraded, relit
from gatepost.training.datasets.plates import CUT, PlatePhoto, RealPlate
from gatepost.training.synthetic_plates.occlusion import covered_up, obstacle
from gatepost.training.synthetic_plates.pool import PlatePool, pasted
from gatepost.vision.picture import GREY, Pixels, resized
from gatepost.vision.quads import Quad, box_of, grown, projected, sides
from gatepost.vision.views import PLATE_SURROUNDINGS

SIZE = PLATE_SURROUNDINGS.size
CLOSE_SHARE = 0.6
"""The share of plates that are framed close up, as when corners are refined. All shares are chosen by judgement."""
SCENERY_SHARE = 0.16
"""The share of images that are cut from anywhere in a photo, and so mostly show no plate."""
SYNTHETIC_SHARE = 0.5
"""The share of real plates that are covered by a synthetic one, whose corners are known exactly."""
OCCLUDED_SHARE = 0.35
"""The share of the close images in which something stands over or beside the plate."""
CAMERA_NAMES = ("Cam", "Camera", "Gate", "Lane", "Entry", "Exit", "North", "CH", "IPC", "Door", "Level")


@dataclass(frozen=True)
class Target:
    """A plate in a training image."""

    quad: Quad
    to_photo: np.ndarray | None
    """Set when only the plate's box is known: the affine map under which the quad is that upright box."""
    whole: bool | None = None


class LocatorSamples:
    """An endless source of training images, each with the plates in it."""

    def __init__(self, photos: list[PlatePhoto], pool: PlatePool) -> None:
        self._pool, self._photos = pool, photos
        self._pyramids = [_pyramid(photo.grey) for photo in photos]
        self._plates = [
            (at, plate)
            for at, photo in enumerate(photos)
            for plate in photo.plates
            for _ in range(photo.weight)
            if sides(plate.quad)[0] >= 22
        ]

    def draw(self, rng: random.Random) -> tuple[Pixels, list[Target]]:
        if rng.random() < SCENERY_SHARE:
            image, targets = self._scenery(rng)
        else:
            image, targets = self._around_a_plate(rng)
        if rng.random() < (0.12 if targets else 0.5):
            _letter(image, targets, rng)
        image = relit(image, rng)
        if rng.random() < 0.25:  # A small plate, enlarged.
            shrink = rng.uniform(0.45, 0.9) if targets and sides(targets[0].quad)[0] > 55 else 1
            image = resized(resized(image, (round(SIZE[0] * shrink), round(SIZE[1] * shrink))), SIZE)
        return degraded(image, rng, 1.1)[..., None], targets

    def _scenery(self, rng: random.Random) -> tuple[Pixels, list[Target]]:
        at = rng.randrange(len(self._photos))
        height, width = self._photos[at].grey.shape
        centre = np.array([rng.uniform(0.1, 0.9) * width, rng.uniform(0.1, 0.9) * height])
        return self._view(at, _affine(_turn(rng) * 2 ** rng.uniform(-2.3, 0.7), centre, np.divide(SIZE, 2)), rng)

    def _around_a_plate(self, rng: random.Random) -> tuple[Pixels, list[Target]]:
        at, plate = rng.choice(self._plates)
        synthetic = self._pool.draw(rng) if rng.random() < SYNTHETIC_SHARE else None
        quad = _in_place_of(plate, synthetic.pixels.shape, rng) if synthetic else plate.quad
        turn, close = _turn(rng), rng.random() < CLOSE_SHARE and bool(synthetic or sides(quad)[0] >= 36)
        extent = np.ptp(quad @ turn.T, axis=0)
        fitting = float(np.min(SIZE / extent))
        if close:
            scale = fitting * rng.uniform(0.4, 0.8)
            place = np.array([rng.gauss(0.5, 0.06), rng.gauss(0.5, 0.07)]) * SIZE
        else:
            scale = min(13 * 2 ** rng.uniform(0, 2.4) / extent[0], fitting * 0.8)
            place = np.array([rng.uniform(0.1, 0.9), rng.uniform(0.1, 0.9)]) * SIZE
        affine = _affine(turn * scale, quad.mean(0), place)
        image, others = self._view(at, affine, rng, plate)
        main = Target(projected(quad, affine), None if synthetic or plate.has_corners else np.linalg.inv(affine))
        if alone := rng.random() < 0.08:  # In infrared, little but the plate returns any light.
            dark = as_pixels(image * rng.uniform(0, 0.2))
            lit = cv2.fillConvexPoly(np.zeros_like(image), main.quad.round().astype(np.int32), 1)
            image, others = (dark if synthetic else np.where(lit > 0, image, dark)), []
        if synthetic:
            pasted(image, synthetic.pixels, main.quad, rng, dimmed=not alone)
        if close:
            whole = True if synthetic else plate.text != CUT if plate.text else None
            if whole and rng.random() < OCCLUDED_SHARE:
                covered, whole = obstacle(rng, synthetic.characters if synthetic else None)
                image = covered_up(image, main.quad, covered, self._scenery(rng)[0], rng)
            main = replace(main, whole=whole)
        return image, [main, *others]

    def _view(
        self, at: int, affine: np.ndarray, rng: random.Random, main: RealPlate | None = None
    ) -> tuple[Pixels, list[Target]]:
        """The photo under that map, and its plates but for the main one."""
        pyramid, scale = self._pyramids[at], math.sqrt(np.linalg.det(affine))
        level = min(len(pyramid) - 1, max(0, math.floor(-math.log2(scale) + 0.2)))
        matrix = (affine @ np.diag([2**level, 2**level, 1]))[:2]
        matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5  # OpenCV counts from a pixel's centre.
        image = cv2.warpAffine(pyramid[level], matrix, SIZE, borderValue=rng.choice([GREY[0], rng.randrange(255)]))
        others = (plate for plate in self._photos[at].plates if plate is not main)
        targets = [Target(projected(each.quad, affine), np.linalg.inv(affine)) for each in others]
        return np.asarray(image, np.uint8), [
            each for each in targets if box_of(each.quad).intersection(Box(0, 0, *SIZE)).area
        ]


def _pyramid(grey: Pixels) -> list[Pixels]:
    levels = [grey]
    for _ in range(4):
        height, width = (side // 2 for side in levels[-1].shape)
        levels.append(resized(levels[-1][: 2 * height, : 2 * width], (width, height)))
    return levels


def _turn(rng: random.Random) -> np.ndarray:
    """A camera that is tilted, stands to one side or sends a squeezed picture."""
    angle = math.radians(rng.gauss(0, 4) if rng.random() < 0.55 else rng.uniform(-30, 30))
    squeeze = rng.uniform(0.85, 1.15) if rng.random() < 0.72 else rng.uniform(0.45, 0.9)
    rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return np.asarray(rotation @ np.array([[squeeze, rng.gauss(0, 0.05)], [rng.gauss(0, 0.04), 1]]))


def _affine(linear: np.ndarray, source: np.ndarray, place: np.ndarray) -> np.ndarray:
    return np.vstack([np.c_[linear, place - linear @ source], (0, 0, 1)])


def _in_place_of(plate: RealPlate, shape: tuple[int, ...], rng: random.Random) -> Quad:
    """Corners for a flat plate of that shape, in some perspective, that cover the real one."""
    width, height = sides(plate.quad)
    aspect = shape[1] / shape[0] * rng.uniform(0.8, 1.1)
    wide = max(width, min(height * aspect, 1.5 * width))
    tall = max(wide / aspect, height)
    quad = grown(plate.quad, 0.52 * wide / width - 0.5, 0.53 * tall / height - 0.5)
    centred = quad - quad.mean(0)
    centred[:, 1] *= 1 + centred[:, 0] / wide * rng.gauss(0, 0.08)
    centred[:, 0] += centred[:, 1] * rng.gauss(0, 0.07)
    centred[:, 1] += centred[:, 0] * rng.gauss(0, 0.04)
    return np.asarray(centred + quad.mean(0), np.float32)


def _letter(image: Pixels, targets: list[Target], rng: random.Random) -> None:
    """Writes a camera's clock or name, or a van's lettering, which is no plate, clear of the plates."""
    clock = f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/20{rng.randint(10, 39)} {rng.randint(10, 23)}:"
    word = "".join(rng.choices(string.ascii_uppercase + "  0123456789", k=rng.randint(4, 12)))
    name = f"{rng.choice(CAMERA_NAMES)} {rng.randint(1, 12):0{rng.randint(1, 2)}}"
    text, scale = rng.choice([f"{clock}{rng.randint(10, 59)}", word, name, name.upper()]), 2 ** rng.uniform(-1.3, 0.2)
    font, weight, ink = rng.choice([0, 2, 3]), rng.choice([1, 2, 2]), rng.choice([0, 255, 255, 255])
    (width, height), _ = cv2.getTextSize(text, font, scale, weight)
    pad = rng.randint(1, 5)
    letters = np.zeros((height + 2 * pad + 2, width + 2 * pad), np.uint8)
    cv2.putText(letters, text, (pad, height + pad), font, scale, 255, weight, cv2.LINE_AA)
    shrink = 2 ** rng.uniform(-2, 0) if rng.random() < 0.6 else 1
    width = min(SIZE[0], max(2, round(letters.shape[1] * shrink * rng.uniform(0.8, 1.2))))
    height = max(2, round(letters.shape[0] * shrink))
    x, y = rng.randint(0, SIZE[0] - width), rng.randint(0, SIZE[1] - height)
    if not any(Box(x, y, x + width, y + height).intersection(box_of(each.quad)).area for each in targets):
        place, cover = image[y : y + height, x : x + width], resized(letters, (width, height)) / 255
        behind = place * rng.choice([0, 0.4, 1, 1]) if ink else place
        place[:] = behind + (ink - behind.astype(float)) * cover
