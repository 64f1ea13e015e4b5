"""The one interface through which models are called."""

from enum import StrEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gatepost.platform.errors import Unavailable

Floats = NDArray[np.float32]
INPUT, OUTPUT = "images", "output"
MAX_BATCH = 32


class Model(StrEnum):
    VEHICLE_DETECTOR = "vehicle_detector"
    PART_DETECTOR = "part_detector"
    STICKER_DETECTOR = "sticker_detector"
    STICKER_VERIFIER = "sticker_verifier"
    PLATE_READER = "plate_reader"
    MMR_CLASSIFIER = "mmr_classifier"


WITH_HEADS = (Model.STICKER_VERIFIER, Model.MMR_CLASSIFIER)
"""A site fits heads to these, which mean nothing on any other version's features."""


class ModelUnavailable(Unavailable):
    def __init__(self, model: Model) -> None:
        super().__init__(f"{model} did not answer.")
        self.model = model


class Runner(Protocol):
    async def run(self, model: Model, images: NDArray[np.uint8]) -> Floats:
        """Takes a batch of NHWC images. Raises ModelUnavailable for any failure."""
        ...


class Runtime(Runner, Protocol):
    versions: dict[str, str]
    """The version of each model that last answered."""

    async def ready(self) -> bool: ...

    async def close(self) -> None: ...
