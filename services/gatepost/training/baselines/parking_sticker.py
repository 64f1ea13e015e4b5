"""The ParkingSticker paper's recipe: whole frames that have a sticker, colour changes alone, and three rates."""

import math
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from gatepost.inference.repository import Repository
from gatepost.synthesis.camera import as_pixels
from gatepost.training.baselines.darknet import DarknetYolo
from gatepost.training.datasets.augment import Framing, cached_picture
from gatepost.training.datasets.labelled import Label, Photo
from gatepost.training.sticker.fine_tune import MODEL, training_frames
from gatepost.training.sticker.recipes import Recipe, frame_anchors
from gatepost.training.sticker.samples import framed_labels
from gatepost.training.sticker.site_frames import has_clear_sticker
from gatepost.training.sticker.train import BATCH, train_sticker
from gatepost.training.tuning import resumable_run, write_for_comparison
from gatepost.vision.picture import Pixels, bounds

EPOCHS = 100
"""The length of training, as in the paper."""


def paper(side: int) -> Recipe:
    """The paper's settings for a square frame of this side."""
    return Recipe((side, side), 32, frame_anchors(side, 5), object_weight=35, no_object_weight=0.5, box_weight=5)


def three_steps_down(step: int, steps: int) -> float:
    """The paper's schedule: 40 of 100 epochs at the full rate, 40 at a tenth and 20 at a hundredth."""
    return 1 if step <= 0.4 * steps else 0.1 if step <= 0.8 * steps else 0.01


class PaperSamples:
    """Whole frames with the paper's changes: colour jitter, colour shift, sharpening, lightening and darkening."""

    def __init__(self, photos: list[Photo], recipe: Recipe) -> None:
        self._photos, self._size = photos, recipe.size

    def draw(self, rng: random.Random) -> tuple[Pixels, list[Label]]:
        photo = rng.choice(self._photos)
        framing = Framing(bounds(pixels := cached_picture(photo.path)), self._size)
        image = Image.fromarray(as_pixels(framing.cut(pixels) + np.array([rng.randint(-15, 15) for _ in "rgb"])))
        for change, maximum in ((ImageEnhance.Color, 1.4), (ImageEnhance.Sharpness, 2), (ImageEnhance.Brightness, 1.4)):
            image = change(image).enhance(rng.uniform(0.7, maximum))
        return np.asarray(image), framed_labels(photo.named("sticker"), framing)


def train_as_in_paper(
    dataset: Path, side: int, out: Path, repository: Repository, steps: int | None, device: str
) -> None:
    """Trains the paper's detector into an ONNX file, for `gatepost eval sticker`."""
    photos, recipe = training_frames(dataset, repository), paper(side)
    stickered = [photo for photo in photos if has_clear_sticker(photo)]
    steps = steps or EPOCHS * math.ceil(len(stickered) / BATCH)
    run = resumable_run(repository, MODEL, steps, device, (photos, recipe))
    network = train_sticker(
        DarknetYolo(recipe), PaperSamples(stickered, recipe), run, schedule=three_steps_down, decay=0
    )
    write_for_comparison(network, MODEL, run, out, recipe.size)
