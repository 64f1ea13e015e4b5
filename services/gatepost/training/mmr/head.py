"""Learns a site's makes and models from a few masked crops of each."""

import numpy as np

from gatepost.decision.store.lessons import Lesson
from gatepost.inference.runtime import Floats, Model, Runtime
from gatepost.training.features import outputs_for
from gatepost.vision.picture import decode

SHRINKAGE, SHARPNESS, LEAST_TO_HOLD_OUT = 0.3, 13, 3


async def fit_mmr_head(runtime: Runtime, lessons: list[Lesson]) -> tuple[list[list[str]], Floats, Floats]:
    names = sorted({lesson.name for lesson in lessons})
    fronts = [decode(lesson.png) for lesson in lessons]
    crops = fronts + [front[:, ::-1] for front in fronts]
    features = await outputs_for(runtime, Model.MMR_CLASSIFIER, crops, "Learning makes and models")
    classes = np.array([names.index(lesson.name) for lesson in lessons] * 2)
    return [list(name) for name in names], *fit_with_unknown(features, classes)


def fit_with_unknown(features: Floats, classes: np.ndarray) -> tuple[Floats, Floats]:
    """Ridge regression, which unlike a softmax can score every class low. The second half mirrors the first."""
    count, values = classes.max() + 1, features.astype(float)
    targets, gram = np.eye(count)[classes], values.T @ values
    projected = np.linalg.solve(gram + SHRINKAGE * max(values.var(0).sum(), 1) * np.eye(len(gram)), values.T).T
    weights = targets.T @ projected
    # With few classes, any car scores high for one of them, so the bar is higher.
    bar = 0.25 + 0.65 / np.sqrt(count)
    scores = _held_out_scores(values, projected, (values * weights[classes]).sum(1))
    scores = scores[np.bincount(classes)[classes] >= 2 * LEAST_TO_HOLD_OUT]
    if len(scores):
        bar = float(np.clip(scores.mean() - 2 * scores.std(), 0.25, bar))
    sharpness = SHARPNESS / (1 - bar)
    weights = np.vstack([weights, np.zeros(len(gram))]) * sharpness
    return weights.astype(np.float32), np.append(np.zeros(count), bar * sharpness).astype(np.float32)


def _held_out_scores(values: np.ndarray, projected: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """What each crop would score for its own class had it and its mirror image been left out, in closed form."""
    leverage = np.einsum("anf,bnf->nab", *(each.reshape(2, -1, each.shape[1]) for each in (values, projected)))
    residuals = np.linalg.solve(np.eye(2) - leverage, (1 - fitted).reshape(2, -1).T[..., None])
    return np.asarray(1 - residuals[..., 0].T.ravel())
