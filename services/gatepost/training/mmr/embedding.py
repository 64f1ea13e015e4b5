"""Learns, from open photos, which features stay the same when one vehicle comes again and differ between vehicles."""

import random
from pathlib import Path

import numpy as np

from gatepost.enrolment.features import outputs_for
from gatepost.enrolment.mmr.head import OTHER_CARS
from gatepost.inference.runtime import Model, Runner
from gatepost.platform.progress import track
from gatepost.synthesis.visits import another_visit
from gatepost.training.datasets.labelled import Photo
from gatepost.training.mmr.whitening import whitening_of
from gatepost.vision.make_model import PROJECTION_FILE, front_in
from gatepost.vision.picture import no_larger_than, read_picture

VISITS = 4
"""The number of simulated visits of each photo's vehicle. Chosen by judgement."""
DIMENSIONS = 128
"""The length of an embedding. Chosen by judgement."""
SHRINKAGE = 0.5
"""The share of the mean variance between visits that is added in every direction. Chosen by judgement."""


async def write_projection(runtime: Runner, real: list[Photo], drawn: list[Photo], folder: Path) -> None:
    """Fits and writes the projection, and beside it the features of real fronts that stand for an unknown model."""
    rng, fronts = random.Random(0), []
    for photo in track(real + drawn, "Making visits"):
        pixels = no_larger_than(read_picture(photo.path), 640)
        fronts += [await front_in(runtime, another_visit(pixels, rng)[0]) for _ in range(VISITS)]
    features = (await outputs_for(runtime, Model.MMR_CLASSIFIER, fronts, "Looking at them")).astype(float)
    visits = features.reshape(-1, VISITS, features.shape[1])
    np.save(folder / PROJECTION_FILE.name, whitening_of(visits, DIMENSIONS, SHRINKAGE))
    np.save(folder / OTHER_CARS.name, np.vstack([*visits[: len(real), :2]]).astype(np.float16))
