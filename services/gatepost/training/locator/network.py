"""A small convolutional network that finds plates and their corners in a grey picture of any size."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from gatepost.training.layers import Residual, conv

STRIDE = 8
OUTPUT_ROWS = 100
"""How many of the best cells the output lists."""
TYPICAL_REACH = 24
"""Pixels from a cell to a corner when the network's scale output is zero."""


class PlateLocator(nn.Module):
    """Three residual stages, blended back to a grid of cells that each answer for the plate around them."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            [
                nn.Sequential(
                    conv(1, 32, 7, 4), Residual(conv(32, 32)), conv(32, 64, stride=2), Residual(conv(64, 64))
                ),
                nn.Sequential(conv(64, 96, stride=2), Residual(conv(96, 96)), Residual(conv(96, 96))),
                nn.Sequential(conv(96, 128, stride=2), Residual(conv(128, 128)), Residual(conv(128, 128))),
            ]
        )
        self.to_middle, self.blend_middle = conv(128, 96, 1), conv(96, 64)
        self.blend_fine = conv(64, 64)
        self.head = nn.Conv2d(64, 11, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        self.head.bias = nn.Parameter(torch.tensor([-4, 0, 0, -1, -0.4, 1, -0.4, 1, 0.4, -1, 0.4]))

    def predict(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """For every cell: the logits that it is a plate's middle and that the plate is whole, and the four corners."""
        fine = self.stages[0]((images.float().permute(0, 3, 1, 2) - 128) / 64)
        middle = self.stages[1](fine)
        middle = self.blend_middle(middle + interpolate(self.to_middle(self.stages[2](middle)), scale_factor=2))
        features = self.blend_fine(fine + interpolate(middle, scale_factor=2))
        with torch.autocast(images.device.type, enabled=False):  # bfloat16 would round a corner by half a pixel.
            output = self.head(features.float()).permute(0, 2, 3, 1)
            ones = torch.ones_like(output[..., 0])
            cells = (torch.stack([ones.cumsum(2), ones.cumsum(1)], -1) - 0.5) * STRIDE
            reach = TYPICAL_REACH * output[..., 2:3].clamp(-3, 3).exp()
            corners = cells.repeat(1, 1, 1, 4) + output[..., 3:] * reach
        return output[..., :2].flatten(1, 2), corners.flatten(1, 2)

    def forward(self, images: Tensor) -> Tensor:
        """The best rows: four corners in pixels, the probability of a plate, and the probability that it is whole."""
        logits, corners = self.predict(images)
        rows = torch.cat([corners, logits.sigmoid()], -1)
        best = logits[..., 0].topk(OUTPUT_ROWS).indices
        return rows.gather(1, best[..., None].expand(-1, -1, 10))
