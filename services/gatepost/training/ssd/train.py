"""Trains the vehicle detector or the part detector."""

import random
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor

from gatepost.training.datasets.backgrounds import median_backgrounds
from gatepost.training.datasets.drawn import drawn_photos
from gatepost.training.datasets.labelled import Photo
from gatepost.training.datasets.vehicles import open_photos
from gatepost.training.loop import Run, fit
from gatepost.training.ssd.loss import ssd_loss
from gatepost.training.ssd.network import PARTS, SsdMl
from gatepost.training.ssd.samples import PartSamples, VehicleSamples

BATCH = 16
"""Images in a batch. Chosen by judgement."""
MIN_SAMPLES = 30
"""The number of labelled vehicles below which a class falls back to its parent. Chosen by judgement."""
BACKGROUND_REPEATS = 8
"""The number of photos that each empty background counts as. Chosen by judgement."""


def open_training_photos(open_data: Path, work: Path) -> list[Photo]:
    """The open sets' photos that are not held back, with drawn ones and empty backgrounds."""
    photos = [photo for photos in open_photos(open_data, work).values() for photo in photos] + drawn_photos(work)
    backgrounds = median_backgrounds(open_data / "highway", work / "backgrounds")
    return [photo for photo in photos if not photo.held_back] + backgrounds * BACKGROUND_REPEATS


def class_counts(photos: list[Photo]) -> Counter[str]:
    """The number of clearly labelled vehicles in each class."""
    labels = (label for photo in photos for label in photo.vehicles if not label.doubtful)
    return Counter(name for label in labels for name, positive in label.classes.items() if positive)


def train_ssd(model: SsdMl, photos: list[Photo], run: Run, rate: float = 1e-3, afresh: bool = True) -> None:
    """Trains a detector in place. Unless it starts `afresh`, the model keeps the classes that it had learned."""
    samples = (PartSamples if model.layout is PARTS else VehicleSamples)(photos)

    def batch_loss(rng: random.Random) -> Tensor:
        images, truths = zip(*(samples.draw(rng) for _ in range(BATCH)), strict=True)
        return ssd_loss(model, run.tensor(list(images)), list(truths))

    fit(model.layout.name, model, batch_loss, run, rate)
    counts = class_counts(photos)
    enough = torch.tensor([not parent or counts[name] >= MIN_SAMPLES for name, parent in model.layout.tree.items()])
    model.learned = enough.float() if afresh else torch.maximum(model.learned, enough)
