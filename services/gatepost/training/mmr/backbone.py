"""The make-and-model network: frozen DINOv2-small. Each site learns its own head on these features."""

import numpy as np
import torch
from torch import Tensor, nn
from transformers import Dinov2Model

from gatepost.decision.store.lessons import Lesson
from gatepost.inference.hub import HUB_WEIGHTS
from gatepost.inference.runtime import Floats, Model
from gatepost.progress import track
from gatepost.training.layers import normalised
from gatepost.training.loop import mixed_precision
from gatepost.vision.picture import decode

BATCH = 8


class MakeModelFeatures(nn.Module):
    def __init__(self, attention: str = "eager") -> None:
        super().__init__()
        self.dino = Dinov2Model.from_pretrained(
            HUB_WEIGHTS[Model.MMR_CLASSIFIER].repository, attn_implementation=attention
        )

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.dino(normalised(images)).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


@torch.inference_mode()
def features_at_any_size(lessons: list[Lesson], device: str) -> Floats:
    """The served graph takes fronts alone. One view of each crop, without its mirror image."""
    network, features = MakeModelFeatures("sdpa").to(device).eval(), []
    with mixed_precision(device):
        for start in track(range(0, len(lessons), BATCH), "Looking at the vehicles"):
            crops = np.stack([decode(lesson.png) for lesson in lessons[start : start + BATCH]])
            features.append(network(torch.from_numpy(crops).to(device)).float().cpu())
    return torch.cat(features)[None].numpy()
