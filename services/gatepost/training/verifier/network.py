"""The sticker verifier: ResNet50 to its third stage, with heads for sticker or not and for which design."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from gatepost.training.layers import ResNet50, conv
from gatepost.vision.views import STICKER

FEATURES = 128
"""The number of features that a permit head is fitted to. Chosen by judgement."""


class StickerVerifier(nn.Module):
    """The network that says whether a crop is a sticker, and gives the features of its design."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = ResNet50(3, pretrained)
        # Not pooled: designs differ in what is where.
        cells = (STICKER.size[0] // 16) ** 2
        self.neck = nn.Sequential(conv(self.backbone.channels[-1], 128, 1), nn.Flatten(), nn.BatchNorm1d(128 * cells))
        self.is_sticker, self.design = nn.Linear(128 * cells, 1), nn.Linear(128 * cells, FEATURES)

    def predict(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The logit of a sticker, and a direction that all crops of one design share."""
        pixels = images.float()
        # Glare and tint squeeze a sticker into a narrow band of levels. All channels stretch alike, keeping the hue.
        middle = pixels[:, 10:-10, 10:-10]
        level = middle.mean((1, 2, 3), keepdim=True)
        spread = (middle - level).square().mean((1, 2, 3), keepdim=True).sqrt()
        shared = self.neck(self.backbone(((pixels - level) * (55 / (spread + 8)) + 120).clamp(0, 255))[-1])
        return self.is_sticker(shared)[:, 0].float(), normalize(self.design(shared).float())

    def forward(self, images: Tensor) -> Tensor:
        """The probability that the crop is a sticker, then its features for the site's permit head."""
        logits, features = self.predict(images)
        return torch.cat([logits.sigmoid()[:, None], features], 1)
