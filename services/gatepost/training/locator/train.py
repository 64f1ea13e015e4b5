"""Trains the plate locator."""

import random
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from gatepost.training.datasets.plates import training_photos
from gatepost.training.locator.network import STRIDE, PlateLocator
from gatepost.training.locator.samples import SIZE, LocatorSamples, Target
from gatepost.training.loop import Run, fit
from gatepost.training.synthetic_plates.plates import PlateFactory
from gatepost.training.synthetic_plates.pool import PlatePool
from gatepost.vision.quads import UNIT, box_of, projected, sides

BATCH = 32
MIN_WIDTH = 11
"""The width, in pixels, below which a plate is neither a target nor background. Chosen by judgement."""
MIDDLE = 0.25
"""A cell answers for a plate if it is within this share of the plate's width and height from its centre."""
CORNER_WEIGHT = 8
"""The weight of the corners' loss against that of finding the plate. Chosen by judgement."""
WHOLE_WEIGHT = 0.6
"""The weight of the loss on whether the plate is whole. Chosen by judgement."""
CELLS = (np.stack(np.meshgrid(*(np.arange(side // STRIDE) for side in SIZE)), -1).reshape(-1, 2) + 0.5) * STRIDE


@dataclass
class Matches:
    """A row for each cell that answers for a plate."""

    images: list[int] = field(default_factory=list)
    cells: list[int] = field(default_factory=list)
    truths: list[list[float]] = field(default_factory=list)

    def add(self, image: int, cells: list[int], target: Target) -> None:
        to_photo = np.eye(3) if target.to_photo is None else target.to_photo
        quad, boxed = projected(target.quad, to_photo), target.to_photo is not None
        width, height = sides(quad)
        # An error counts against the plate's own size, and more so down than across, as a row is easily clipped.
        units = [(width + 0.3 * height) / 1.1, (height + 0.25 * width) / 1.1]
        whole = -1 if target.whole is None else target.whole
        weight = (0.3 if target.whole is False else 1) / len(cells)
        truths = [*quad.flat, *to_photo[:2].flat, *units, boxed, whole, weight, 1 / len(cells)]
        self.images += [image] * len(cells)
        self.cells += cells
        self.truths += [truths] * len(cells)


def _matched(targets: list[list[Target]]) -> tuple[Matches, np.ndarray]:
    """The cells that answer for each plate, and a mask of those that are background."""
    matches, background = Matches(), np.ones((len(targets), len(CELLS)), bool)
    for image, plates in enumerate(targets):
        for target in plates:
            off_centre = np.abs(projected(CELLS, cv2.getPerspectiveTransform(target.quad, UNIT)) - 0.5).max(1)
            x, y = box_of(target.quad).centre
            apart = np.abs(CELLS - (x, y)).max(1)
            background[image] &= (off_centre > 0.45) & (apart > STRIDE)
            if sides(target.quad)[0] >= MIN_WIDTH and apart.min() <= STRIDE / 2:
                matches.add(image, np.flatnonzero((off_centre <= MIDDLE) | (apart == apart.min())).tolist(), target)
    return matches, background


def locator_loss(model: PlateLocator, images: Tensor, targets: list[list[Target]]) -> Tensor:
    logits, corners = model.predict(images)
    matches, background = _matched(targets)
    with torch.autocast(images.device.type, enabled=False):
        truths = logits.new_tensor(np.array(matches.truths))
        quads, to_photo, units = truths[:, :8].view(-1, 4, 2), truths[:, 8:14].view(-1, 2, 3), truths[:, None, 14:16]
        boxed, whole, corner_weights, weights = truths[:, 16:].T
        found = corners[matches.images, matches.cells].view(-1, 4, 2) @ to_photo[..., :2].mT + to_photo[:, None, :, 2]
        exact = ((found - quads) / units).abs().mean((1, 2))
        # Where only a box was labelled, the corners must touch its four sides, whichever way the plate leans in it.
        edges = torch.stack([found.amin(1) - quads.amin(1), found.amax(1) - quads.amax(1)], 1)
        skew = (found[:, 0] + found[:, 2] - found[:, 1] - found[:, 3])[:, None]
        loose = (edges / units).abs().mean((1, 2)) + 0.1 * (skew / units).abs().mean((1, 2)) + 0.1 * exact
        misplaced = (torch.where(boxed > 0, loose, exact) * corner_weights).sum()
        plate, is_whole = logits[matches.images, matches.cells].T
        missed = (binary_cross_entropy_with_logits(plate, torch.ones_like(plate), reduction="none") * weights).sum()
        misjudged = binary_cross_entropy_with_logits(
            is_whole, whole.clamp(min=0), weights * (whole >= 0), reduction="sum"
        )
        others = logits[..., 0][torch.from_numpy(background)]
        false_alarms = (torch.nn.functional.softplus(others) * others.sigmoid()).sum()
        total: Tensor = missed + false_alarms + CORNER_WEIGHT * misplaced + WHOLE_WEIGHT * misjudged
        return total / len(images)


def train_locator(open_data: Path, fonts: Path, run: Run) -> PlateLocator:
    model, samples = (
        PlateLocator(),
        LocatorSamples(training_photos(open_data, run.work), PlatePool(PlateFactory(fonts))),
    )

    def batch_loss(rng: random.Random) -> Tensor:
        images, targets = zip(*(samples.draw(rng) for _ in range(BATCH)), strict=True)
        return locator_loss(model, run.tensor(list(images)), list(targets))

    fit("plate_locator", model, batch_loss, run, rate=3e-3)
    return model
