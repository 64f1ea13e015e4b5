"""Learns, from open photos, which features of a portrait stay the same when a vehicle comes again."""

import math
import random
from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from gatepost.inference.runtime import Model, Runner
from gatepost.platform.progress import track
from gatepost.synthesis.visits import another_portrait
from gatepost.training.datasets.labelled import Photo
from gatepost.vision.edges import edges_of
from gatepost.vision.picture import read_picture
from gatepost.vision.plate_locator import refine
from gatepost.vision.portrait import WHITENING_FILES, portrait_of, share_in_view
from gatepost.vision.quads import sides

VISITS = (False,) * 7 + (True,) * 2
"""Whether each simulated visit of a photo's vehicle is colourless. Chosen by judgement."""
MIN_PLATE = 18
"""The square root of a plate's area, in pixels, below which its vehicle is too small to use. Chosen by judgement."""
MIN_IN_VIEW = 0.85
"""The share of its portrait that a photo must show. Chosen by judgement."""
DIMENSIONS = (256, 128)
"""How many numbers of a portrait's embedding come from its features, and from its edges. Tuned on the garage week."""
SHRINKAGE = (0.03, 0.3)
"""For each, the share of the mean variance between visits that is added in every direction. Tuned likewise."""


def whitening_of(visits: np.ndarray, dimensions: int, shrinkage: float) -> np.ndarray:
    """The projection that best tells apart the vehicles of (vehicle, visit, feature). Its last row is the offset."""
    features = visits.reshape(-1, visits.shape[2]).astype(float)
    within = np.cov((visits - visits.mean(1, keepdims=True)).reshape(features.shape).T)
    floor = shrinkage * np.trace(within) / len(within) * np.eye(len(within))
    directions = eigh(np.cov(features.T), within + floor)[1][:, -dimensions:]
    return np.vstack([directions, -features.mean(0) @ directions]).astype(np.float16)


async def write_whitening(runtime: Runner, photos: list[Photo], folder: Path) -> None:
    """Fits and writes the shipped whitening, from simulated visits of the vehicle with each photo's largest plate."""
    rng, features, edges = random.Random(0), [], []
    for photo in track([each for each in photos if each.named("plate")], "Making portraits"):
        pixels, rough = read_picture(photo.path), max((each.box for each in photo.named("plate")), key=lambda b: b.area)
        plate = await refine(runtime, pixels, rough)
        if plate and math.prod(sides(plate.quad)) >= MIN_PLATE**2 and share_in_view(pixels, plate.quad) >= MIN_IN_VIEW:
            portraits = [
                portrait_of(pixels, plate.quad),
                *(another_portrait(pixels, plate.quad, rng, v) for v in VISITS),
            ]
            # One at a time, as a gate runs them: int8 features depend a little on their batch.
            features.append([(await runtime.run(Model.MMR_CLASSIFIER, each[None]))[0] for each in portraits])
            edges.append([edges_of(each) for each in portraits])
    for at, visits in enumerate((features, edges)):
        np.save(folder / WHITENING_FILES[at].name, whitening_of(np.array(visits), DIMENSIONS[at], SHRINKAGE[at]))
