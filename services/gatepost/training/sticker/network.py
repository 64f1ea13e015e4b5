"""YOLOv2 for stickers: anchors, a passthrough layer and the region loss."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, pixel_unshuffle, smooth_l1_loss
from torchvision.ops import box_convert, box_iou

from gatepost.training.datasets.labelled import Label
from gatepost.training.layers import BACKBONES, conv, leaky_conv
from gatepost.training.sticker.recipes import OURS, Recipe

KEPT = 40


class StickerYolo(nn.Module):
    cells: Tensor
    anchors: Tensor

    def __init__(self, recipe: Recipe = OURS, pretrained: bool = True) -> None:
        super().__init__()
        self.recipe = recipe
        self.backbone = BACKBONES[recipe.backbone](4 if recipe.as_in_paper else 3, pretrained)
        fine, middle, coarse = self.backbone.channels[-3:]
        if recipe.as_in_paper:
            self.context = nn.Sequential(leaky_conv(coarse, 1024), leaky_conv(1024, 1024))
            self.passthrough = leaky_conv(middle, 64, 1)
            self.merge = leaky_conv(4 * 64 + 1024, 1024)
        else:
            self.context = conv(coarse, 64, 1)
            self.merge = nn.Sequential(conv(4 * fine + middle + 64, 64, 1), conv(64, 64), conv(64, 64))
        self.region = nn.Conv2d(1024 if recipe.as_in_paper else 64, len(recipe.anchors) * 5, 1)
        with torch.no_grad():
            self.region.weight.normal_(std=0.01)
            self.region.get_parameter("bias").copy_(torch.tensor([0, 0, 0, 0, -6.0] * len(recipe.anchors)))
        self.columns, rows = (side // recipe.stride for side in recipe.size)
        cells = [(x, y) for y in range(rows) for x in range(self.columns) for _ in recipe.anchors]
        self.register_buffer("cells", torch.tensor(cells).float(), persistent=False)
        self.register_buffer("anchors", torch.tensor(recipe.anchors * rows * self.columns).float(), persistent=False)

    def predict(self, images: Tensor) -> Tensor:
        """For every cell and anchor: x, y, width, height and confidence, all raw."""
        fine, middle, coarse = self.backbone(images)[-3:]
        if self.recipe.as_in_paper:
            joined = [pixel_unshuffle(self.passthrough(middle), 2), self.context(coarse)]
        else:
            joined = [pixel_unshuffle(fine, 2), middle, interpolate(self.context(coarse), scale_factor=2)]
        output: Tensor = self.region(self.merge(torch.cat(joined, 1)))
        return output.permute(0, 2, 3, 1).reshape(images.shape[0], -1, 5).float()

    def boxes(self, raw: Tensor) -> Tensor:
        centres = (self.cells + raw[..., :2].sigmoid()) * self.recipe.stride
        halves = self.anchors * raw[..., 2:4].exp() / 2
        return torch.cat([centres - halves, centres + halves], -1)

    def forward(self, images: Tensor) -> Tensor:
        """The best rows: a box in shares of the image, then its confidence."""
        raw = self.predict(images)
        rows = torch.cat([self.boxes(raw) / torch.tensor(self.recipe.size * 2), raw[..., 4:].sigmoid()], -1)
        return rows.gather(1, rows[..., 4].topk(KEPT).indices[..., None].expand(-1, -1, 5))


def region_loss(model: StickerYolo, images: Tensor, truths: list[list[Label]]) -> Tensor:
    """One anchor in the cell of a sticker's centre answers for it. Others that cover it well are not punished."""
    raw, recipe, stride = model.predict(images), model.recipe, model.recipe.stride
    with torch.autocast(images.device.type, enabled=False):
        predicted, centres = model.boxes(raw).detach(), (model.cells + 0.5) * stride
        wanted, weights = torch.zeros_like(raw[..., 4]), torch.full_like(raw[..., 4], recipe.no_object_weight)
        misfit = raw.new_zeros(())
        for image, labels in enumerate(truths):
            for label in sorted(labels, key=lambda label: not label.doubtful):
                box = raw.new_tensor(label.box)
                spared = box_iou(box[None], predicted[image])[0] > 0.5
                if label.doubtful:
                    spared |= ((centres > box[:2] - stride) & (centres < box[2:] + stride)).all(1)
                weights[image, spared & (wanted[image] == 0)] = 0
                if label.doubtful:
                    continue
                centre, size = box_convert(box, "xyxy", "cxcywh").split(2)
                column, row = (centre // stride).int().tolist()
                anchor = int((size / model.anchors[: len(recipe.anchors)]).log().abs().sum(1).argmin())
                at = (row * model.columns + column) * len(recipe.anchors) + anchor
                wanted[image, at], weights[image, at] = 1, recipe.object_weight
                prediction = torch.cat([raw[image, at, :2].sigmoid() / 2, raw[image, at, 2:4]])
                truth = torch.cat([(centre / stride - model.cells[at]) / 2, (size / model.anchors[at]).log()])
                if recipe.as_in_paper:
                    misfit = misfit + (prediction - truth).square().sum()
                else:
                    misfit = misfit + smooth_l1_loss(prediction, truth, reduction="sum", beta=0.2)
        if recipe.as_in_paper:
            confidence = (weights * (raw[..., 4].sigmoid() - wanted).square()).sum()
        else:
            confidence = binary_cross_entropy_with_logits(raw[..., 4], wanted, weights, reduction="sum")
        return (confidence + recipe.box_weight * misfit) / len(truths)
