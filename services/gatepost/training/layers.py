"""Pieces that the networks share."""

from collections.abc import Callable
from typing import Self, cast

import timm
import torch
from torch import Tensor, nn

LIGHT_BACKBONE = "timm/mobilenetv3_large_100.ra_in1k"


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int | tuple[int, int] = 1) -> nn.Sequential:
    """A convolution with batch normalisation and a ReLU."""
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    """Layers whose output is added to their input."""

    def forward(self, input: Tensor) -> Tensor:
        result: Tensor = input + super().forward(input)  # type: ignore[no-untyped-call]
        return result


def normalised(images: Tensor) -> Tensor:
    """Converts uint8 NHWC images to what ImageNet backbones expect."""
    mean = torch.tensor([123.675, 116.28, 103.53], device=images.device)[:, None, None]
    deviation = torch.tensor([58.395, 57.12, 57.375], device=images.device)[:, None, None]
    return (images.permute(0, 3, 1, 2).float() - mean) / deviation


class _Float32Conv(nn.Conv2d):
    """A convolution that stays in float32. On a CPU, a depthwise gradient takes several times longer in bfloat16."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


class Backbone(nn.Module):
    """A feature extractor that returns the output of each stage. A frozen stage keeps its statistics too."""

    stages: nn.ModuleList
    channels: list[int]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for stage in self.stages:
            stage.train(mode and any(each.requires_grad for each in stage.parameters()))
        return self

    def forward(self, images: Tensor) -> list[Tensor]:
        features = [normalised(images)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]


class LightBackbone(Backbone):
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


class ResNet50(Backbone):
    """ResNet50's features at strides 4 to 32. The verifier is built on it, and a site's vehicle detector may be."""

    def __init__(self, levels: int, pretrained: bool) -> None:
        super().__init__()
        part = timm.create_model("resnet50.a1_in1k", pretrained=pretrained).get_submodule
        stem = nn.Sequential(*map(part, ("conv1", "bn1", "act1", "maxpool", "layer1"))).requires_grad_(False)
        self.stages = nn.ModuleList([stem, part("layer2"), part("layer3"), part("layer4")][:levels])
        self.channels = [256, 512, 1024, 2048][:levels]


BACKBONES: dict[str, Callable[[int, bool], Backbone]] = {
    "light": LightBackbone,
    "resnet50": ResNet50,
}
