"""Learns a site's makes and models from a few masked crops of each."""

import numpy as np

from gatepost.decision.store.lessons import Lesson
from gatepost.inference.runtime import Floats, Model, Runtime
from gatepost.training.features import outputs_for
from gatepost.vision.picture import decode

SHRINKAGE, SHARPNESS, UNKNOWN_BELOW = 0.3, 20.0, 0.25


async def fit_mmr_head(runtime: Runtime, lessons: list[Lesson]) -> tuple[list[list[str]], Floats, Floats]:
    names = sorted({lesson.name for lesson in lessons})
    fronts = [decode(lesson.png) for lesson in lessons]
    crops = fronts + [front[:, ::-1] for front in fronts]
    features = await outputs_for(runtime, Model.MMR_CLASSIFIER, crops, "Learning makes and models")
    classes = np.array([names.index(lesson.name) for lesson in lessons] * 2)
    return [list(name) for name in names], *fit_with_unknown(features, classes)


def fit_with_unknown(features: Floats, classes: np.ndarray) -> tuple[Floats, Floats]:
    targets = np.eye(classes.max() + 1)[classes]
    gram = features.T.astype(float) @ features
    weights = np.linalg.solve(gram + SHRINKAGE * features.var(0).sum() * np.eye(len(gram)), features.T @ targets).T
    weights = np.vstack([weights, np.zeros(len(gram))]) * SHARPNESS
    biases = np.append(np.zeros(len(weights) - 1), UNKNOWN_BELOW * SHARPNESS)
    return weights.astype(np.float32), biases.astype(np.float32)
