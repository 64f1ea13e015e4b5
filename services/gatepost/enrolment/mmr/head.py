"""Learns a site's makes and models from a few masked crops of each."""

import numpy as np

from gatepost.domain.examples import Example
from gatepost.enrolment.features import outputs_for
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.vision.heads import Head
from gatepost.vision.picture import decode

OTHER_CARS = SHIPPED / Model.MMR_CLASSIFIER / "other_cars.npy"
"""The features of some hundred real fronts, which stand for the unknown class."""
OTHERS_COUNT_AS = 40
"""The number of samples that the unknown class's fronts count as together. Chosen by judgement."""
SHRINKAGE = 0.2
"""The ridge penalty, as a share of the features' total variance. Chosen by judgement."""
SHARPNESS = 13
"""The logit by which a perfect score beats the unknown class. Chosen by judgement."""
MIN_TO_HOLD_OUT = 3
"""The fewest crops of a model for its leave-one-out scores to count. Chosen by judgement."""
MIN_UNKNOWN_SCORE = 0.25
"""The lowest ridge score (1 being a perfect fit) below which a vehicle is an unknown model. Chosen by judgement."""
UNKNOWN_DEVIATIONS = 2.2
"""How many standard deviations below the mean leave-one-out score the unknown class begins. Chosen by judgement."""


async def mirrored_features(runtime: Runner, examples: list[Example]) -> Floats:
    """The features of each crop, then those of each crop's mirror image."""
    fronts = [decode(example.png) for example in examples]
    crops = fronts + [front[:, ::-1] for front in fronts]
    features = await outputs_for(runtime, Model.MMR_CLASSIFIER, crops, "Learning makes and models")
    return features.reshape(2, len(examples), -1)


def fit_mmr_head(backbone: str, labels: list[tuple[str, ...]], features: Floats) -> Head:
    """Fits a head by ridge regression, which unlike a softmax can score every class low.

    `features` is indexed by view, then by crop.
    """
    names = {name: at for at, name in enumerate(sorted(set(labels)))}
    classes, values = np.array([names[label] for label in labels] * len(features)), np.vstack([*features]).astype(float)
    others = np.load(OTHER_CARS).astype(float)
    gram = values.T @ values + others.T @ others * (OTHERS_COUNT_AS / len(others))
    projected = np.linalg.solve(gram + SHRINKAGE * max(values.var(0).sum(), 1) * np.eye(len(gram)), values.T).T
    weights = np.eye(len(names))[classes].T @ projected
    # With few classes, any car scores high for one of them, so the bar is higher.
    bar = MIN_UNKNOWN_SCORE + 0.5 / np.sqrt(len(names))
    scores = _held_out_scores(values, projected, (values * weights[classes]).sum(1), len(features))
    scores = scores[np.bincount(classes)[classes] >= len(features) * MIN_TO_HOLD_OUT]
    if len(scores):
        bar = float(np.clip(scores.mean() - UNKNOWN_DEVIATIONS * scores.std(), MIN_UNKNOWN_SCORE, bar))
    sharpness = SHARPNESS / (1 - bar)
    weights, biases = np.vstack([weights, np.zeros(len(gram))]), np.append(np.zeros(len(names)), bar)
    return Head(
        backbone,
        [list(name) for name in names],
        *(np.float32(sharpness) * each.astype(np.float32) for each in (weights, biases)),
    )


def _held_out_scores(values: np.ndarray, projected: np.ndarray, fitted: np.ndarray, views: int) -> np.ndarray:
    """What each crop would score for its own class had it and its mirror image been left out, in closed form."""
    leverage = np.einsum("anf,bnf->nab", *(each.reshape(views, -1, each.shape[1]) for each in (values, projected)))
    residuals = np.linalg.solve(np.eye(views) - leverage, (1 - fitted).reshape(views, -1).T[..., None])
    return np.asarray(1 - residuals[..., 0].T.ravel())
