"""The make-and-model network: frozen DINOv2-small. Each site learns its own head on these features."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate
from transformers import Dinov2Model

from gatepost.domain.examples import Example
from gatepost.inference.hub import HUB_WEIGHTS
from gatepost.inference.runtime import Floats, Model
from gatepost.platform.progress import track
from gatepost.training.layers import normalised
from gatepost.training.loop import mixed_precision
from gatepost.vision.picture import decode

BATCH = 8
"""Crops in a batch. Chosen by judgement."""
PATCH = 14
"""The side of DINOv2's patches, in pixels."""
LEARNED_SIDE = 518
"""The side of the images for which DINOv2's position embeddings were learned, in pixels."""


class MakeModelFeatures(nn.Module):
    """DINOv2's class token, joined to the mean of its patch tokens."""

    def __init__(self, attention: str = "eager") -> None:
        super().__init__()
        self.dino = Dinov2Model.from_pretrained(
            HUB_WEIGHTS[Model.MMR_CLASSIFIER].repository, attn_implementation=attention
        )

    def _positions(self, height: int, width: int) -> Tensor:
        """The position embeddings for this size.

        The sizes are constants, so that the graph resizes them once as it loads, which saves a third of each call.
        """
        config, learned = self.dino.config, self.dino.embeddings.position_embeddings
        side, grid = LEARNED_SIDE // PATCH, (height // PATCH, width // PATCH)
        square = learned[:, 1:].reshape(1, side, side, config.hidden_size).permute(0, 3, 1, 2)
        resized = interpolate(square, grid, mode="bicubic").reshape(1, config.hidden_size, -1).transpose(1, 2)
        return torch.cat([learned[:, :1], resized], 1)

    def forward(self, images: Tensor) -> Tensor:
        embeddings = self.dino.embeddings
        patches = embeddings.patch_embeddings(normalised(images))
        tokens = torch.cat([embeddings.cls_token.expand(images.shape[0], -1, -1), patches], 1)
        tokens = tokens + self._positions(int(images.shape[1]), int(images.shape[2]))
        tokens = self.dino.layernorm(self.dino.encoder(tokens).last_hidden_state)
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


@torch.inference_mode()
def features_at_any_size(examples: list[Example], device: str) -> Floats:
    """Each crop's features, without its mirror image. It uses torch, as the served graph takes fronts alone."""
    network, features = MakeModelFeatures("sdpa").to(device).eval(), []
    with mixed_precision(device):
        for start in track(range(0, len(examples), BATCH), "Looking at the vehicles"):
            crops = np.stack([decode(example.png) for example in examples[start : start + BATCH]])
            features.append(network(torch.from_numpy(crops).to(device)).float().cpu())
    return torch.cat(features)[None].numpy()
