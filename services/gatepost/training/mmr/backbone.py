"""The make-and-model network: frozen DINOv2-small. Each site learns its own head on these features."""

import torch
from torch import Tensor, nn
from transformers import Dinov2Model

from gatepost.inference.hub import HUB_WEIGHTS
from gatepost.inference.runtime import Model
from gatepost.training.layers import normalised


class MakeModelFeatures(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dino = Dinov2Model.from_pretrained(
            HUB_WEIGHTS[Model.MMR_CLASSIFIER].repository, attn_implementation="eager"
        )

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.dino(normalised(images)).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)
