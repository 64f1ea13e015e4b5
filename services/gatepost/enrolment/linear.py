"""Logistic regression on frozen features."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from gatepost.inference.runtime import Floats


def fit_linear(features: np.ndarray, classes: np.ndarray, inverse_penalty: float) -> tuple[Floats, Floats]:
    """Fits softmax weights and biases for raw features, with a row for each class."""
    mean, spread = features.mean(0), features.std(0)
    spread += spread.mean() / 10
    fitted = LogisticRegression(C=inverse_penalty, max_iter=500, class_weight="balanced").fit(
        (features - mean) / spread, classes
    )
    weights, biases = fitted.coef_ / spread, fitted.intercept_ - fitted.coef_ @ (mean / spread)
    if len(weights) == 1:  # Two classes come as one row.
        weights, biases = np.vstack([0 * weights, weights]), np.hstack([0, biases])
    return weights.astype(np.float32), biases.astype(np.float32)


def fit_weighted(groups: list[Floats], weights: list[float], inverse_penalty: float) -> tuple[Floats, Floats]:
    """Fits a softmax with a class for each of three or more groups, whose rows each count with its weight."""
    counts = [len(each) for each in groups]
    fitted = LogisticRegression(C=inverse_penalty, max_iter=500).fit(
        np.vstack(groups), np.repeat(np.arange(len(groups)), counts), np.repeat(weights, counts)
    )
    return fitted.coef_.astype(np.float32), fitted.intercept_.astype(np.float32)
