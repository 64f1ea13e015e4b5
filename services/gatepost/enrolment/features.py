"""A frozen network's output for many crops."""

import numpy as np

from gatepost.inference.runtime import MAX_BATCH, Floats, Model, Runner
from gatepost.platform.progress import track
from gatepost.vision.picture import Pixels


async def outputs_for(runtime: Runner, model: Model, crops: list[Pixels], description: str) -> Floats:
    """Runs a model on the crops in batches, with a progress bar."""
    size = MAX_BATCH // 2
    starts = track(range(0, len(crops), size), description)
    return np.concatenate([await runtime.run(model, np.stack(crops[at : at + size])) for at in starts])
