"""YOLOv2 for stickers: anchors, a passthrough layer and the region loss."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, pixel_unshuffle, smooth_l1_loss
from torchvision.ops import box_convert, box_iou

from gatepost.training.datasets.labelled import Label
from gatepost.training.layers import LightBackbone, conv
from gatepost.training.sticker.recipes import OURS, Recipe

OUTPUT_ROWS = 40
"""The number of its best boxes that the graph returns. Chosen by judgement."""
SPARED_IOU = 0.5
"""The overlap (IoU) with a sticker beyond which an anchor's confidence is not punished. Chosen by judgement."""


def region_layer(channels: int, recipe: Recipe) -> nn.Conv2d:
    """The last layer, with five outputs for each anchor. It starts out sure that there is no sticker."""
    layer = nn.Conv2d(channels, len(recipe.anchors) * 5, 1)
    with torch.no_grad():
        layer.weight.normal_(std=0.01)
        layer.get_parameter("bias").copy_(torch.tensor([0, 0, 0, 0, -6.0] * len(recipe.anchors)))
    return layer


class Yolo(nn.Module, ABC):
    """YOLOv2's grid of anchors and its decoding of boxes. A subclass supplies the layers and the losses."""

    cells: Tensor
    anchors: Tensor
    region: nn.Conv2d

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.columns, rows = (side // recipe.stride for side in recipe.size)
        cells = [(x, y) for y in range(rows) for x in range(self.columns) for _ in recipe.anchors]
        self.register_buffer("cells", torch.tensor(cells).float(), persistent=False)
        self.register_buffer("anchors", torch.tensor(recipe.anchors * rows * self.columns).float(), persistent=False)

    @abstractmethod
    def features(self, images: Tensor) -> Tensor:
        """The feature map that the region layer reads, with one place for each cell."""

    @abstractmethod
    def box_loss(self, prediction: Tensor, truth: Tensor) -> Tensor:
        """The summed loss for boxes' places and sizes."""

    @abstractmethod
    def confidence_loss(self, logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
        """The weighted sum of the losses for every anchor's confidence."""

    def predict(self, images: Tensor) -> Tensor:
        """For every cell and anchor: x, y, width, height and confidence, all raw."""
        output: Tensor = self.region(self.features(images))
        return output.permute(0, 2, 3, 1).reshape(images.shape[0], -1, 5).float()

    def boxes(self, raw: Tensor) -> Tensor:
        """Decodes raw outputs into corners, in pixels."""
        centres = (self.cells + raw[..., :2].sigmoid()) * self.recipe.stride
        halves = self.anchors * raw[..., 2:4].exp() / 2
        return torch.cat([centres - halves, centres + halves], -1)

    def forward(self, images: Tensor) -> Tensor:
        """The best rows: a box in shares of the image, then its confidence."""
        raw = self.predict(images)
        rows = torch.cat([self.boxes(raw) / raw.new_tensor(self.recipe.size * 2), raw[..., 4:].sigmoid()], -1)
        return rows.gather(1, rows[..., 4].topk(OUTPUT_ROWS).indices[..., None].expand(-1, -1, 5))


class StickerYolo(Yolo):
    """The shipped sticker detector: YOLOv2 on MobileNetV3."""

    def __init__(self, recipe: Recipe = OURS, pretrained: bool = True) -> None:
        super().__init__(recipe)
        self.backbone = LightBackbone(3, pretrained)
        fine, middle, coarse = self.backbone.channels
        self.context = conv(coarse, 64, 1)
        self.merge = nn.Sequential(conv(4 * fine + middle + 64, 64, 1), conv(64, 64), conv(64, 64))
        self.region = region_layer(64, recipe)

    def features(self, images: Tensor) -> Tensor:
        fine, middle, coarse = self.backbone(images)
        joined = [pixel_unshuffle(fine, 2), middle, interpolate(self.context(coarse), scale_factor=2)]
        merged: Tensor = self.merge(torch.cat(joined, 1))
        return merged

    def box_loss(self, prediction: Tensor, truth: Tensor) -> Tensor:
        return smooth_l1_loss(prediction, truth, reduction="sum", beta=0.2)

    def confidence_loss(self, logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum")


def region_loss(model: Yolo, images: Tensor, truths: list[list[Label]]) -> Tensor:
    """YOLOv2's loss, for each image.

    One anchor in the cell of a sticker's centre answers for it. Others that cover it well are not punished.
    """
    raw, recipe, stride = model.predict(images), model.recipe, model.recipe.stride
    labelled = [(at, label) for at, labels in enumerate(truths) for label in labels]
    clear = [row for row, (_, label) in enumerate(labelled) if not label.doubtful]
    with torch.autocast(images.device.type, enabled=False):
        owners = torch.tensor([at for at, _ in labelled], dtype=torch.long, device=raw.device)
        boxes = raw.new_tensor([label.box for _, label in labelled]).view(-1, 1, 4)
        doubtful = raw.new_tensor([label.doubtful for _, label in labelled]).bool()
        centres = (model.cells + 0.5) * stride
        near = ((centres > boxes[..., :2] - stride) & (centres < boxes[..., 2:] + stride)).all(-1)
        covering = box_iou(boxes, model.boxes(raw).detach()[owners])[:, 0] > SPARED_IOU
        wanted = torch.zeros_like(raw[..., 4])
        spared = wanted.index_add(0, owners, (covering | near & doubtful[:, None]).float()) > 0
        weights = ~spared * float(recipe.no_object_weight)

        image, (centre, size) = owners[clear], box_convert(boxes[clear, 0], "xyxy", "cxcywh").split(2, 1)
        column, row = (centre // stride).long().T
        anchor = (size[:, None] / model.anchors[: len(recipe.anchors)]).log().abs().sum(2).argmin(1)
        at = (row * model.columns + column) * len(recipe.anchors) + anchor
        wanted[image, at], weights[image, at] = 1, recipe.object_weight
        prediction = torch.cat([raw[image, at, :2].sigmoid() / 2, raw[image, at, 2:4]], 1)
        truth = torch.cat([(centre / stride - model.cells[at]) / 2, (size / model.anchors[at]).log()], 1)
        confidence = model.confidence_loss(raw[..., 4], wanted, weights)
        return (confidence + recipe.box_weight * model.box_loss(prediction, truth)) / len(truths)
