"""The make-and-model paper's AlexNet, trained end to end, as a baseline."""

import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torchvision.models import alexnet

from gatepost.training.layers import normalised
from gatepost.training.loop import Run, fit
from gatepost.vision.picture import Pixels, resized

SIDE = 256
"""The side to which a crop is resized, in pixels, as AlexNet has it."""
CUT = 227
"""The side of the part that the network sees, in pixels, as AlexNet has it."""
BATCH = 32
"""Crops in a batch. Chosen by judgement."""
Name = tuple[str, ...]


def alexnet_predictions(
    names: Sequence[Name], crops: list[Pixels], held_back: np.ndarray, weights: Path | None, steps: int, device: str
) -> list[Name]:
    """Trains AlexNet on the crops that are not held back, and names the model of those that are.

    The paper starts from ImageNet: `weights` is torchvision's checkpoint. Without it, training starts afresh.
    """
    classes, network = sorted(set(names)), alexnet()
    if weights:
        network.load_state_dict(torch.load(weights))
    network.classifier[-1] = nn.Linear(4096, len(classes))
    learned = np.flatnonzero(~held_back).tolist()

    def cut(at: int, x: int, y: int) -> Pixels:
        return resized(crops[at], (SIDE, SIDE))[y : y + CUT, x : x + CUT]

    def batch_loss(rng: random.Random) -> Tensor:
        chosen = rng.choices(learned, k=BATCH)
        images = [
            cut(at, rng.randint(0, SIDE - CUT), rng.randint(0, SIDE - CUT))[:, :: rng.choice([1, -1])] for at in chosen
        ]
        truths = torch.tensor([classes.index(names[at]) for at in chosen], device=device)
        return cross_entropy(network(normalised(run.tensor(images))), truths)

    with tempfile.TemporaryDirectory() as work:
        fit("alexnet", network, batch_loss, run := Run(steps, Path(work), device), rate=2e-4)
    middles = torch.from_numpy(np.stack([cut(int(at), *2 * [(SIDE - CUT) // 2]) for at in np.flatnonzero(held_back)]))
    with torch.inference_mode():
        return [
            classes[at] for batch in torch.split(middles, BATCH) for at in network(normalised(batch)).argmax(1).tolist()
        ]
