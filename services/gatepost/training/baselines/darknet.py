"""YOLOv2 on Darknet-19, as the ParkingSticker paper has it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_unshuffle

from gatepost.training.layers import Backbone, conv
from gatepost.training.sticker.network import Yolo, region_layer
from gatepost.training.sticker.recipes import Recipe


def leaky_conv(inputs: int, outputs: int, kernel: int = 3) -> nn.Sequential:
    """A convolution with batch normalisation and a leaky ReLU."""
    return nn.Sequential(*conv(inputs, outputs, kernel)[:2], nn.LeakyReLU(0.1, inplace=True))


class Darknet19(Backbone):
    """YOLOv2's own backbone, with features at strides 4 to 32. It always starts from random weights."""

    def __init__(self) -> None:
        super().__init__()

        def block(width: int, layers: int) -> nn.Sequential:
            shapes = [(width // 2, width, 3), (width, width // 2, 1)] * 3
            return nn.Sequential(nn.MaxPool2d(2), *(leaky_conv(*shape) for shape in shapes[:layers]))

        stages = [nn.Sequential(leaky_conv(3, 32), block(64, 1), block(128, 3)), block(256, 3)]
        self.stages = nn.ModuleList([*stages, block(512, 5), block(1024, 5)])
        self.channels = [128, 256, 512, 1024]


class DarknetYolo(Yolo):
    """The paper's sticker detector, which predicts at stride 32 and learns from squared errors."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.backbone = Darknet19()
        middle, coarse = self.backbone.channels[-2:]
        self.context = nn.Sequential(leaky_conv(coarse, 1024), leaky_conv(1024, 1024))
        self.passthrough = leaky_conv(middle, 64, 1)
        self.merge = leaky_conv(4 * 64 + 1024, 1024)
        self.region = region_layer(1024, recipe)

    def features(self, images: Tensor) -> Tensor:
        middle, coarse = self.backbone(images)[-2:]
        merged: Tensor = self.merge(torch.cat([pixel_unshuffle(self.passthrough(middle), 2), self.context(coarse)], 1))
        return merged

    def box_loss(self, prediction: Tensor, truth: Tensor) -> Tensor:
        return (prediction - truth).square().sum()

    def confidence_loss(self, logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
        return (weights * (logits.sigmoid() - wanted).square()).sum()
