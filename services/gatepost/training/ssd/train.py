"""Trains the vehicle detector or the part detector."""

import random
from pathlib import Path

from torch import Tensor

from gatepost.training.data.drawn import drawn_photos
from gatepost.training.data.vehicles import open_photos
from gatepost.training.loop import Run, fit
from gatepost.training.ssd.loss import ssd_loss
from gatepost.training.ssd.network import VEHICLES, Layout, SsdMl
from gatepost.training.ssd.samples import PartSamples, VehicleSamples

BATCH = 16


def train_ssd(layout: Layout, open_data: Path, run: Run) -> SsdMl:
    sets = open_photos(open_data, run.work) | {"drawn": drawn_photos(run.work)}
    samples, model = (VehicleSamples if layout is VEHICLES else PartSamples)(sets), SsdMl(layout)

    def batch_loss(rng: random.Random) -> Tensor:
        images, truths = zip(*(samples.draw(rng) for _ in range(BATCH)), strict=True)
        return ssd_loss(model, run.tensor(list(images)), list(truths))

    fit(layout.name, model, batch_loss, run, rate=1e-3)
    return model
