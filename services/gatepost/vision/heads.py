"""The small classifiers that a site learns on top of a frozen network."""

import io
from dataclasses import dataclass

import numpy as np

from gatepost.inference.runtime import Floats, Model


@dataclass(frozen=True)
class Head:
    """A linear map of a network's features.

    It is a softmax classifier of the site's permit designs or vehicle models, or a correction to the plate reader.
    """

    backbone: str
    """The fingerprint of the network whose features it was fitted to."""
    names: list[list[str]]
    """Each class's design and edition, or its make and model. The classes after them are all else.

    A correction has none, and a permit head of an earlier release names no editions.
    """
    weights: Floats
    biases: Floats

    def logits(self, features: Floats) -> Floats:
        return features @ self.weights.T + self.biases

    def probabilities(self, features: Floats) -> Floats:
        logits = self.logits(features)
        powers = np.exp(logits - logits.max(-1, keepdims=True))
        return np.asarray(powers / powers.sum(-1, keepdims=True))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, **vars(self))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Head":
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        return cls(str(arrays["backbone"]), arrays["names"].tolist(), arrays["weights"], arrays["biases"])


Heads = dict[Model, Head]
