"""Learns, from open photos, to tell a portrait of a front from one of a rear."""

import random
from pathlib import Path

import numpy as np

from gatepost.enrolment.linear import fit_linear
from gatepost.inference.runtime import Model, Runner
from gatepost.platform.progress import track
from gatepost.synthesis.visits import another_portrait
from gatepost.training.datasets.labelled import Photo
from gatepost.vision.facing import FACING_FILE
from gatepost.vision.picture import read_picture
from gatepost.vision.plate_locator import refine
from gatepost.vision.portrait import portrait_of

VISITS = (False, False, True)
"""Whether each simulated visit of a photo's vehicle is colourless. Chosen by judgement."""
INVERSE_PENALTY = 0.001
"""The regression's C. Chosen by cross-validation on the open photos."""


async def write_facing(runtime: Runner, photos: list[Photo], folder: Path) -> None:
    """Fits and writes the shipped weights, from the vehicle with each photo's largest plate."""
    rng, features, rears = random.Random(0), [], []
    usable = [each for each in photos if each.named("plate") and each.view != "side" and not each.held_back]
    for photo in track(usable, "Fronts and rears"):
        pixels, rough = read_picture(photo.path), max((each.box for each in photo.named("plate")), key=lambda b: b.area)
        if plate := await refine(runtime, pixels, rough):
            visits = [another_portrait(pixels, plate.quad, rng, colourless) for colourless in VISITS]
            for portrait in (portrait_of(pixels, plate.quad), *visits):
                features.append((await runtime.run(Model.MMR_CLASSIFIER, portrait[None]))[0])
                rears.append(photo.view == "rear")
    weights, biases = fit_linear(np.array(features), np.array(rears), INVERSE_PENALTY)
    np.save(folder / FACING_FILE.name, np.append(weights[1], biases[1]))
