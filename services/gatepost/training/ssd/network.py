"""SSD-ML: prior boxes with an objectness score and independent classes."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate

from gatepost.training.layers import BACKBONES, conv
from gatepost.vision.labels import PART_TREE, VEHICLE_TREE, Tree, lineage
from gatepost.vision.views import FRAME, VEHICLE, View

WIDTH = 64
"""The number of channels in the layers after the backbone. Chosen by judgement."""
OUTPUT_ROWS = 100
"""The number of its best boxes that the graph returns. Chosen by judgement."""
CLASS_WEIGHT = 0.3
"""The weight of a class's loss, against objectness at 1. Chosen by judgement."""


@dataclass(frozen=True)
class Layout:
    """What a detector finds and sees: its classes, its crop, its prior boxes and its backbone."""

    name: str
    tree: Tree
    view: View
    priors: dict[int, list[tuple[float, float]]]
    """For each stride, the widths and heights of its prior boxes."""
    backbone: str = "light"


def _priors(sides: list[float], aspects: list[float]) -> list[tuple[float, float]]:
    return [(side * math.sqrt(aspect), side / math.sqrt(aspect)) for side in sides for aspect in aspects]


VEHICLES = Layout(
    "vehicle_detector",
    VEHICLE_TREE,
    FRAME,
    {16: _priors([26, 40, 60], [0.55, 1, 1.8]), 32: _priors([92, 136, 200], [0.55, 1, 1.8])},
)
PARTS = Layout(
    "part_detector",
    PART_TREE,
    VEHICLE,
    {8: _priors([14, 21, 30], [1.3, 3]), 16: _priors([44, 62, 88], [1.5, 3.2]), 32: _priors([125], [1.2, 2.6])},
)


class SsdMl(nn.Module):
    """The network of the vehicle detector and of the part detector."""

    priors: Tensor
    lineages: Tensor
    learned: Tensor
    """A mask of the classes. It is 0 for one that had too few samples, which then falls back to its parent."""

    def __init__(self, layout: Layout, pretrained: bool = True) -> None:
        super().__init__()
        self.layout, self.backbone = layout, BACKBONES[layout.backbone](4, pretrained)
        self.laterals = nn.ModuleList(conv(each, WIDTH, 1) for each in self.backbone.channels[-len(layout.priors) :])
        self.blends = nn.ModuleList(conv(WIDTH, WIDTH) for _ in layout.priors)
        self.columns = 4 + len(layout.tree)
        self.heads = nn.ModuleList()
        for shapes in layout.priors.values():
            head = nn.Conv2d(WIDTH, len(shapes) * self.columns, 3, padding=1)
            nn.init.normal_(head.weight, std=0.01)
            self.heads.append(head)
        width, height = layout.view.size
        priors = [
            (x + stride / 2, y + stride / 2, *shape)
            for stride, shapes in layout.priors.items()
            for y in range(0, height, stride)
            for x in range(0, width, stride)
            for shape in shapes
        ]
        self.register_buffer("priors", torch.tensor(priors), persistent=False)
        lineages = [[float(each in lineage(layout.tree, name)) for name in layout.tree] for each in layout.tree]
        self.register_buffer("lineages", torch.tensor(lineages), persistent=False)
        self.register_buffer("learned", torch.ones(len(layout.tree)))

    def predict(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """For every prior box, its offsets and its logits."""
        features = self.backbone(images)[-len(self.heads) :]
        outputs: list[Tensor] = []
        coarser = None
        for level in reversed(range(len(self.heads))):
            merged = self.laterals[level](features[level])
            coarser = self.blends[level](merged if coarser is None else merged + interpolate(coarser, scale_factor=2))
            outputs.insert(0, self.heads[level](coarser).permute(0, 2, 3, 1).reshape(images.shape[0], -1, self.columns))
        output = torch.cat(outputs, 1).float()
        return output[..., :4], output[..., 4:]

    def boxes(self, offsets: Tensor) -> Tensor:
        """Decodes offsets from the prior boxes into corners, in pixels."""
        centres = self.priors[:, :2] + offsets[..., :2] * 0.1 * self.priors[:, 2:]
        halves = self.priors[:, 2:] * torch.exp(offsets[..., 2:] * 0.2) / 2
        return torch.cat([centres - halves, centres + halves], -1)

    def confidences(self, logits: Tensor) -> Tensor:
        """Each class's confidence: its own probability, multiplied by those of its ancestors."""
        return torch.exp(torch.log(logits.sigmoid() * self.learned + 1e-9) @ self.lineages)

    def class_losses(self, logits: Tensor, labels: Tensor, background: Tensor) -> tuple[Tensor, Tensor]:
        """The summed loss for all that the labels state, and the separate loss of each negative."""
        losses = binary_cross_entropy_with_logits(logits, labels.clamp(min=0), reduction="none")
        roots = torch.tensor([parent is None for parent in self.layout.tree.values()], device=logits.device)
        return (losses * (labels >= 0) * torch.where(roots, 1, CLASS_WEIGHT)).sum(), losses[background & roots]

    def forward(self, images: Tensor) -> Tensor:
        """The best rows: a box in shares of the image, then each class's confidence."""
        offsets, logits = self.predict(images)
        confidences = self.confidences(logits)
        rows = torch.cat([self.boxes(offsets) / offsets.new_tensor(self.layout.view.size * 2), confidences], -1)
        best = confidences.amax(-1).topk(OUTPUT_ROWS).indices
        return rows.gather(1, best[..., None].expand(-1, -1, self.columns))
