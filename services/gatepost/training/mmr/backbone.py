"""The make-and-model network: frozen DINOv2-small. Each site learns its own head on these features."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate
from transformers import Dinov2Model

from gatepost.inference.hub import HUB_WEIGHTS
from gatepost.inference.runtime import Floats, Model
from gatepost.platform.progress import track
from gatepost.storage.examples import Example
from gatepost.training.layers import normalised
from gatepost.training.loop import mixed_precision
from gatepost.vision.picture import decode

BATCH, PATCH, LEARNED_SIDE = 8, 14, 518


class MakeModelFeatures(nn.Module):
    def __init__(self, attention: str = "eager") -> None:
        super().__init__()
        self.dino = Dinov2Model.from_pretrained(
            HUB_WEIGHTS[Model.MMR_CLASSIFIER].repository, attn_implementation=attention
        )

    def _positions(self, height: int, width: int) -> Tensor:
        """In constant sizes, so that they are resized once as the graph loads. It took a third of every call."""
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
    """The served graph takes fronts alone. One view of each crop, without its mirror image."""
    network, features = MakeModelFeatures("sdpa").to(device).eval(), []
    with mixed_precision(device):
        for start in track(range(0, len(examples), BATCH), "Looking at the vehicles"):
            crops = np.stack([decode(example.png) for example in examples[start : start + BATCH]])
            features.append(network(torch.from_numpy(crops).to(device)).float().cpu())
    return torch.cat(features)[None].numpy()
