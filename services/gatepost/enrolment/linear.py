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
