"""Fits a correction to the plate reader's last layer."""

import math
import random
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from gatepost.enrolment.plates.alignment import align
from gatepost.enrolment.plates.strangers import strangers_to
from gatepost.enrolment.plates.views import Viewed, varied, viewed
from gatepost.inference.runtime import Runner
from gatepost.vision.heads import Head
from gatepost.vision.plates import CLASSES, FEATURES, LOGITS

PENALTY = 10.0
"""The weight of the correction's mean square, against the loss of one view. Chosen by trials with damaged plates."""
SHRINKAGE = 0.02
"""The share of their mean variance that is added to each direction of the features. Chosen likewise."""
STRANGER_WEIGHT = 20
"""How many of the site's views one view of a made-up stranger counts as. Chosen likewise."""
STEPS = 40
"""The most steps of L-BFGS. Chosen by judgement."""
EASY = 0.999
"""The probability of the blank, before and after alignment, from which a column is easy. Chosen by judgement."""
EASY_STRIDE = 5
"""One easy column in this many is kept and stands for the rest, which saves time. Chosen by judgement."""
VARIED_VIEWS = 12
"""How many more views are made of a crop whose text the reader gives no probability. Chosen by judgement."""
MAX_VARIED = 80
"""The most crops that get such views, the worst read first. Chosen by judgement."""


def fit_reader_head(backbone: str, plates: Sequence[Viewed], strangers: Sequence[Viewed]) -> Head:
    """Fits a head from zero, by cross-entropy against each text's CTC alignment with the reader's own columns."""
    views = [(output, plate.text) for plate in (*plates, *strangers) for output in plate.outputs]
    outputs = np.concatenate([output for output, _ in views])
    targets = np.concatenate([align(*view).targets for view in views])
    strange = np.arange(len(outputs)) >= sum(math.prod(plate.outputs.shape[:2]) for plate in plates)
    logits = outputs[:, LOGITS].reshape(targets.shape)
    easy = (np.minimum(targets, np.exp(log_softmax(logits, -1)))[..., 0] >= EASY).all(1)
    kept = ~easy | (np.arange(len(easy)) % EASY_STRIDE == 0)
    logits, targets = logits[kept], targets[kept]
    counts = (np.where(easy, EASY_STRIDE, 1) * np.where(strange, STRANGER_WEIGHT, 1))[kept, None, None].astype(
        np.float32
    )
    features = np.pad(outputs[kept, FEATURES], ((0, 0), (0, 1)), constant_values=1)
    # On whitened features, the penalty keeps the correction to what is unusual about the misread columns.
    variances, axes = np.linalg.eigh((features.T @ features).astype(float) / len(features))
    whitening = (axes / np.sqrt(variances + SHRINKAGE * variances.mean())).astype(np.float32)
    features = features @ whitening

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.astype(np.float32).reshape(2 * CLASSES, -1)
        logs = log_softmax(logits + (features @ weights.T).reshape(logits.shape), -1)
        errors = (counts * (np.exp(logs) - targets)).reshape(len(logs), -1)
        loss = -(counts * targets * logs).sum(dtype=float) + PENALTY * flat @ flat / 2
        return loss, (errors.T @ features).ravel() + PENALTY * flat

    start = np.zeros(2 * CLASSES * len(whitening))
    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    weights = fitted.astype(np.float32).reshape(2 * CLASSES, -1) @ whitening.T
    return Head(backbone, [], weights[:, :-1], weights[:, -1])


async def learn_reader_head(runtime: Runner, backbone: str, plates: Sequence[Viewed], rng: random.Random) -> Head:
    """Fits a head to these plates, to more views of those that are read badly, and to strangers like them."""
    doubts = ((1 - align(plate.outputs[0], plate.text).probability, plate) for plate in plates)
    worst = sorted(doubts, key=lambda each: -each[0])[:MAX_VARIED]
    hard = [(plate, count) for doubt, plate in worst if (count := round(doubt * VARIED_VIEWS))]
    views = [varied(plate.crop, count, rng) for plate, count in hard]
    more = await viewed(runtime, [(plate.text, plate.crop) for plate, _ in hard], views)
    return fit_reader_head(backbone, [*plates, *more], await strangers_to(runtime, plates, rng))
