"""Trains the sticker detector."""

import random
from pathlib import Path

from torch import Tensor

from gatepost.training.data.drawn import drawn_photos
from gatepost.training.data.labelled import pictures_in, read_labelled
from gatepost.training.loop import Run, fit
from gatepost.training.sticker.network import StickerYolo, region_loss
from gatepost.training.sticker.samples import StickerSamples, windshields_in
from gatepost.vision.picture import read_picture

BATCH = 16


def open_samples(open_data: Path, work: Path) -> StickerSamples:
    photos = read_labelled(open_data / "street_windshields") + drawn_photos(work)[:20]
    reflections = [read_picture(path) for path in pictures_in(open_data / "empty_roads")]
    return StickerSamples(windshields_in(photo for photo in photos if not photo.held_back), reflections)


def train_sticker(model: StickerYolo, samples: StickerSamples, run: Run, rate: float = 1e-3) -> StickerYolo:
    def batch_loss(rng: random.Random) -> Tensor:
        images, truths = zip(*(samples.draw(rng) for _ in range(BATCH)), strict=True)
        return region_loss(model, run.tensor(list(images)), list(truths))

    fit("sticker_detector", model, batch_loss, run, rate)
    return model
