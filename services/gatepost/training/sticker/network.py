"""YOLOv2 for stickers: anchors, a passthrough layer and the region loss, on a light backbone."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate, pixel_unshuffle, smooth_l1_loss
from torchvision.ops import box_convert, box_iou

from gatepost.training.data.labelled import Label
from gatepost.training.layers import LightBackbone, conv
from gatepost.vision.views import WINDSHIELD

STRIDE = 8
ANCHORS = [(13.0, 13.0), (24.0, 22.0), (44.0, 32.0)]
KEPT = 40
OBJECT_WEIGHT, NO_OBJECT_WEIGHT, BOX_WEIGHT = 2.0, 1.0, 5.0


class StickerYolo(nn.Module):
    cells: Tensor
    anchors: Tensor

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = LightBackbone(3, pretrained)
        fine, middle, coarse = self.backbone.channels
        self.context = conv(coarse, 64, 1)
        self.merge = nn.Sequential(conv(4 * fine + middle + 64, 64, 1), conv(64, 64), conv(64, 64))
        self.region = nn.Conv2d(64, len(ANCHORS) * 5, 1)
        with torch.no_grad():
            self.region.weight.normal_(std=0.01)
            self.region.get_parameter("bias").copy_(torch.tensor([0, 0, 0, 0, -6.0] * len(ANCHORS)))
        self.columns, rows = (side // STRIDE for side in WINDSHIELD.size)
        cells = [(x, y) for y in range(rows) for x in range(self.columns) for _ in ANCHORS]
        self.register_buffer("cells", torch.tensor(cells).float(), persistent=False)
        self.register_buffer("anchors", torch.tensor(ANCHORS * rows * self.columns), persistent=False)

    def predict(self, images: Tensor) -> Tensor:
        """For every cell and anchor: x, y, width, height and confidence, all raw."""
        fine, middle, coarse = self.backbone(images)
        passthrough, context = pixel_unshuffle(fine, 2), interpolate(self.context(coarse), scale_factor=2)
        output: Tensor = self.region(self.merge(torch.cat([passthrough, middle, context], 1)))
        return output.permute(0, 2, 3, 1).reshape(images.shape[0], -1, 5).float()

    def boxes(self, raw: Tensor) -> Tensor:
        centres, halves = (self.cells + raw[..., :2].sigmoid()) * STRIDE, self.anchors * raw[..., 2:4].exp() / 2
        return torch.cat([centres - halves, centres + halves], -1)

    def forward(self, images: Tensor) -> Tensor:
        """The best rows: a box in shares of the image, then its confidence."""
        raw = self.predict(images)
        rows = torch.cat([self.boxes(raw) / torch.tensor(WINDSHIELD.size * 2), raw[..., 4:].sigmoid()], -1)
        return rows.gather(1, rows[..., 4].topk(KEPT).indices[..., None].expand(-1, -1, 5))


def region_loss(model: StickerYolo, images: Tensor, truths: list[list[Label]]) -> Tensor:
    """One anchor in the cell of a sticker's centre answers for it. Others that cover it well are not punished."""
    raw = model.predict(images)
    with torch.autocast(images.device.type, enabled=False):
        predicted, centres = model.boxes(raw).detach(), (model.cells + 0.5) * STRIDE
        wanted, weights = torch.zeros_like(raw[..., 4]), torch.full_like(raw[..., 4], NO_OBJECT_WEIGHT)
        misfit = raw.new_zeros(())
        for image, labels in enumerate(truths):
            for label in sorted(labels, key=lambda label: not label.doubtful):
                box = raw.new_tensor(label.box)
                spared = box_iou(box[None], predicted[image])[0] > 0.5
                if label.doubtful:
                    spared |= ((centres > box[:2] - STRIDE) & (centres < box[2:] + STRIDE)).all(1)
                weights[image, spared & (wanted[image] == 0)] = 0
                if label.doubtful:
                    continue
                centre, size = box_convert(box, "xyxy", "cxcywh").split(2)
                column, row = (centre // STRIDE).int().tolist()
                anchor = int((size / model.anchors[: len(ANCHORS)]).log().abs().sum(1).argmin())
                at = (row * model.columns + column) * len(ANCHORS) + anchor
                wanted[image, at], weights[image, at] = 1, OBJECT_WEIGHT
                guess = torch.cat([raw[image, at, :2].sigmoid() / 2, raw[image, at, 2:4]])
                truth = torch.cat([(centre / STRIDE - model.cells[at]) / 2, (size / model.anchors[at]).log()])
                misfit = misfit + smooth_l1_loss(guess, truth, reduction="sum", beta=0.2)
        confidence = binary_cross_entropy_with_logits(raw[..., 4], wanted, weights, reduction="sum")
        return (confidence + BOX_WEIGHT * misfit) / len(truths)
