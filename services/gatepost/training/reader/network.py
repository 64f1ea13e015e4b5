"""A small CTC network that reads one or two rows of characters, and tells whether any are hidden."""

import torch
from torch import Tensor, nn

from gatepost.training.layers import Residual, conv
from gatepost.vision.labels import ALPHABET
from gatepost.vision.views import PLATE

WIDTH = 192


def _along_row(kernel: int, dilation: int = 1) -> Residual:
    layer = nn.Conv2d(WIDTH, WIDTH, (1, kernel), 1, (0, kernel // 2 * dilation), (1, dilation), bias=False)
    return Residual(layer, nn.BatchNorm2d(WIDTH), nn.ReLU())


class PlateReader(nn.Module):
    """Convolutions that reduce a crop to 32 columns, each classified once for each row of the plate."""

    def __init__(self) -> None:
        super().__init__()
        self.columns = nn.Sequential(
            conv(1, 16, 5, 2),
            conv(16, 64, stride=2),
            Residual(conv(64, 64)),
            conv(64, 96, stride=(2, 1)),
            Residual(conv(96, 96)),
            conv(96, 128, stride=(2, 1)),
            Residual(conv(128, 128)),
            nn.Conv2d(128, WIDTH, (PLATE.size[1] // 16, 1), bias=False),
            nn.BatchNorm2d(WIDTH),
            nn.ReLU(),
            _along_row(5),
            _along_row(3),
            _along_row(3, dilation=4),
            _along_row(3),
        )
        self.dropout = nn.Dropout(0.05)
        self.rows = nn.Conv2d(WIDTH, 2 * (len(ALPHABET) + 1), 1)
        self.cut = nn.Sequential(conv(WIDTH, 48, 1), nn.Conv2d(48, 1, 1))

    def forward(self, images: Tensor) -> Tensor:
        """For each column: the upper and lower rows' logits, the logit that the plate is cut, and its features."""
        grey = images.float().permute(0, 3, 1, 2)
        centred = grey - grey.mean((2, 3), keepdim=True)
        levelled = centred / (torch.sqrt((centred * centred).mean((2, 3), keepdim=True)) + 4)
        features = self.columns(levelled)
        parts = [self.rows(self.dropout(features)), self.cut(features), features]
        return torch.cat([each.float() for each in parts], 1)[:, :, 0].transpose(1, 2)
