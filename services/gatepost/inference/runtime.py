"""The one interface through which models are called."""

from enum import StrEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gatepost.platform.errors import Unavailable

Floats = NDArray[np.float32]
INPUT = "images"
OUTPUT = "output"
MAX_BATCH = 32
"""The most images in one call, which the models' config.pbtxt must allow. Chosen by judgement."""


class Model(StrEnum):
    """The networks, by their names in the model repository."""

    VEHICLE_DETECTOR = "vehicle_detector"
    PART_DETECTOR = "part_detector"
    STICKER_DETECTOR = "sticker_detector"
    STICKER_VERIFIER = "sticker_verifier"
    PLATE_LOCATOR = "plate_locator"
    PLATE_READER = "plate_reader"
    MMR_CLASSIFIER = "mmr_classifier"


WITH_HEADS = (Model.STICKER_VERIFIER, Model.MMR_CLASSIFIER)
"""The networks whose checks need a site's head. A head means nothing on any other version's features."""


class ModelUnavailable(Unavailable):
    """A model failed or did not answer in time."""

    def __init__(self, model: Model) -> None:
        super().__init__(f"{model} did not answer.")
        self.model = model


class Runner(Protocol):
    """Anything that can run a model on images."""

    async def run(self, model: Model, images: NDArray[np.uint8]) -> Floats:
        """Runs a model on a batch of NHWC images. Raises ModelUnavailable for any failure."""
        ...


class Runtime(Runner, Protocol):
    """A runner that also reports its models' versions and readiness, and must be closed."""

    versions: dict[str, str]
    """The version of each model that last answered."""

    async def ready(self) -> bool: ...

    async def close(self) -> None: ...
