"""Pieces that the networks share."""

from typing import Self, cast

import timm
import torch
from torch import Tensor, nn

LIGHT_BACKBONE = "timm/mobilenetv3_large_100.ra_in1k"


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int | tuple[int, int] = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def normalised(images: Tensor) -> Tensor:
    """From uint8 NHWC to what ImageNet backbones expect."""
    mean = torch.tensor([123.675, 116.28, 103.53], device=images.device)[:, None, None]
    deviation = torch.tensor([58.395, 57.12, 57.375], device=images.device)[:, None, None]
    return (images.permute(0, 3, 1, 2).float() - mean) / deviation


class _Float32Conv(nn.Conv2d):
    """On a CPU, a depthwise convolution's gradient takes several times longer in bfloat16."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


class LightBackbone(nn.Module):
    """MobileNetV3's features at strides 4, 8, 16 and, with four levels, 32."""

    def __init__(self, levels: int, pretrained: bool) -> None:
        super().__init__()
        net = timm.create_model(LIGHT_BACKBONE.removeprefix("timm/"), pretrained=pretrained)
        blocks = cast(nn.Sequential, net.blocks)
        stem = nn.Sequential(net.get_submodule("conv_stem"), net.get_submodule("bn1"), blocks[0], blocks[1])
        # Edges and colours carry over as they are, and these layers would cost half of a training step.
        stem.requires_grad_(False)
        stages = [stem, blocks[2], nn.Sequential(blocks[3], blocks[4]), blocks[5]]
        self.stages = nn.ModuleList(stages[:levels])
        self.channels = [24, 40, 112, 160][:levels]
        for layer in self.stages[1:].modules():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1:
                layer.__class__ = _Float32Conv

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.stages[0].eval()
        return self

    def forward(self, images: Tensor) -> list[Tensor]:
        features = [normalised(images)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]
