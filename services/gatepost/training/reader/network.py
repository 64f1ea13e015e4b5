"""A small CTC network that reads one or two rows of characters."""

import torch
from torch import Tensor, nn

from gatepost.training.layers import conv
from gatepost.vision.labels import ALPHABET
from gatepost.vision.views import PLATE

WIDTH = 192


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        result: Tensor = input + super().forward(input)  # type: ignore[no-untyped-call]
        return result


def _along_row(kernel: int) -> Residual:
    layer = nn.Conv2d(WIDTH, WIDTH, (1, kernel), padding=(0, kernel // 2), bias=False)
    return Residual(layer, nn.BatchNorm2d(WIDTH), nn.ReLU())


class PlateReader(nn.Module):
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
        )
        self.dropout = nn.Dropout(0.1)
        self.rows = nn.Conv2d(WIDTH, 2 * (len(ALPHABET) + 1), 1)

    def logits(self, images: Tensor) -> Tensor:
        """By plate, row (the upper one is blank on most plates), column and class."""
        grey = images.permute(0, 3, 1, 2).float()
        centred = grey - grey.mean((2, 3), keepdim=True)
        levelled = centred / (torch.sqrt((centred * centred).mean((2, 3), keepdim=True)) + 4)
        scores: Tensor = self.rows(self.dropout(self.columns(levelled))).float()
        return scores.reshape(-1, 2, len(ALPHABET) + 1, PLATE.size[0] // 4).transpose(2, 3)

    def forward(self, images: Tensor) -> Tensor:
        return self.logits(images).softmax(-1)
