"""Trains the sticker detector."""

import random
from collections.abc import Callable
from pathlib import Path

from torch import Tensor

from gatepost.enrolment.folders import pictures_in
from gatepost.training.datasets.drawn import drawn_photos
from gatepost.training.datasets.labelled import Label, read_labelled
from gatepost.training.loop import WEIGHT_DECAY, Run, cosine, fit
from gatepost.training.sticker.network import Yolo, region_loss
from gatepost.training.sticker.recipes import OURS, Recipe
from gatepost.training.sticker.samples import Samples, StickerSamples
from gatepost.training.sticker.windshields import more_windshields, windshields_in
from gatepost.vision.picture import Pixels, no_larger_than, read_picture

BATCH = 16
"""Images in a batch. Chosen by judgement."""


def open_samples(open_data: Path, work: Path, recipe: Recipe = OURS) -> StickerSamples:
    """The training images from the open sets' windshields that are not held back."""
    photos = read_labelled(open_data / "street_windshields") + more_windshields(open_data) + drawn_photos(work)[:20]
    streets = [no_larger_than(read_picture(path), 480) for path in pictures_in(open_data / "empty_roads")]
    shields = windshields_in((photo for photo in photos if not photo.held_back), recipe.whole_frame)
    return StickerSamples(shields, streets + [each.bare for each in shields[::4]], recipe)


def train_sticker(
    model: Yolo,
    samples: Samples,
    run: Run,
    rate: float = 1e-3,
    schedule: Callable[[int, int], float] = cosine,
    decay: float = WEIGHT_DECAY,
    batch: int = BATCH,
) -> Yolo:
    """Trains a detector in place, and returns it."""

    def draw(rng: random.Random) -> list[tuple[Pixels, list[Label]]]:
        return [samples.draw(rng) for _ in range(batch)]

    def batch_loss(drawn: list[tuple[Pixels, list[Label]]]) -> Tensor:
        images, truths = zip(*drawn, strict=True)
        return region_loss(model, run.tensor(list(images)), list(truths))

    fit("sticker_detector", model, batch_loss, run, rate, schedule, decay, draw)
    return model
