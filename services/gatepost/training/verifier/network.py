"""The sticker verifier: frozen ResNet50 to its third stage, and a head for sticker or not."""

import timm
import torch
from torch import Tensor, nn

from gatepost.inference.hub import HUB_WEIGHTS
from gatepost.inference.runtime import Model
from gatepost.training.layers import normalised

FEATURES = 256 + 512 + 1024


class StickerVerifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        name = HUB_WEIGHTS[Model.STICKER_VERIFIER].repository.removeprefix("timm/")
        self.resnet = timm.create_model(name, pretrained=True, features_only=True, out_indices=(1, 2, 3))
        self.head = nn.Linear(FEATURES, 1)

    def features(self, images: Tensor) -> Tensor:
        """Each stage averaged over the middle of the crop, where the sticker is and the glass is not."""
        pooled = []
        for stage, rim in zip(self.resnet(normalised(images)), (3, 2, 1), strict=True):
            pooled.append(stage[:, :, rim:-rim, rim:-rim].float().mean((2, 3)).sqrt())
        return torch.cat(pooled, 1)

    def forward(self, images: Tensor) -> Tensor:
        """The chance that the crop is a sticker, then its features for the site's permit head."""
        features = self.features(images)
        return torch.cat([self.head(features).sigmoid(), features], 1)
