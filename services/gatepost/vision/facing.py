"""Tells a vehicle's front from its rear, by the features of its portrait."""

from functools import cache

import numpy as np

from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Floats, Model

FACING_FILE = SHIPPED / Model.MMR_CLASSIFIER / "facing.npy"
"""The weights of a logistic regression whose positive class is the rear. The last is its bias."""
SURE_LOGIT = 2
"""How far from 0 the regression must be to say which end it sees. In cross-validation, 1 in 200 is then wrong."""


@cache
def _weights() -> Floats:
    return np.asarray(np.load(FACING_FILE), np.float32)


def facing_of(features: Floats) -> str | None:
    """`front` or `rear`, or None if that is in doubt."""
    logit = float(np.append(features, np.float32(1)) @ _weights())
    return None if abs(logit) < SURE_LOGIT else "rear" if logit > 0 else "front"
