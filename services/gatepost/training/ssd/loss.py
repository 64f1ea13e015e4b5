"""SSD-ML's loss: objectness with hard negatives mined over the batch, binary classes, and boxes."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torchvision.ops import box_convert, box_iou, generalized_box_iou_loss

from gatepost.training.datasets.labelled import Label
from gatepost.training.ssd.network import SsdMl

NEGATIVES_PER_POSITIVE = 3
MATCH_IOU, MIN_MATCHES = 0.5, 3
BOX_WEIGHT, CLASS_WEIGHT = 4.0, 0.3


@dataclass(frozen=True)
class Truth:
    things: list[Label]
    complete: frozenset[str]
    """The root classes of which every instance is labelled, so that all else is background for them."""


def ssd_loss(model: SsdMl, images: Tensor, truths: list[Truth]) -> Tensor:
    offsets, logits = model.predict(images)
    with torch.autocast(images.device.type, enabled=False):
        priors = box_convert(model.priors, "cxcywh", "xyxy")
        matches = (_match(priors, truth, list(model.layout.tree)) for truth in truths)
        boxes, labels, matched, background = (torch.stack(each) for each in zip(*matches, strict=True))
        count = max(int(matched.sum()), 1)
        told, negatives = (_softmax_losses if model.layout.softmax else _binary_losses)(
            model, logits, labels, background
        )
        hardest = negatives.topk(min(NEGATIVES_PER_POSITIVE * count, len(negatives))).values
        misfit: Tensor = generalized_box_iou_loss(model.boxes(offsets)[matched], boxes[matched], reduction="sum")
        return (told + hardest.sum() + BOX_WEIGHT * misfit) / count


def _binary_losses(model: SsdMl, logits: Tensor, labels: Tensor, background: Tensor) -> tuple[Tensor, Tensor]:
    """The sum over all that the labels tell, and each negative's own."""
    losses = binary_cross_entropy_with_logits(logits, labels.clamp(min=0), reduction="none")
    roots = torch.tensor([parent is None for parent in model.layout.tree.values()], device=logits.device)
    return (losses * (labels >= 0) * torch.where(roots, 1, CLASS_WEIGHT)).sum(), losses[background & roots]


def _softmax_losses(model: SsdMl, logits: Tensor, labels: Tensor, background: Tensor) -> tuple[Tensor, Tensor]:
    """A plain SSD has one class for each box, the deepest that is told, and cannot learn from a bare "vehicle"."""
    deepest = ((labels == 1) * model.lineages.sum(0)).argmax(-1)
    losses = cross_entropy(logits.transpose(1, 2), deepest, reduction="none")
    return losses[deepest > 0].sum(), losses[background[..., 0]]


def _match(priors: Tensor, truth: Truth, names: list[str]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """For each prior: its box, its labels (-1 for none), whether it matched, and the classes it is background for."""
    background = priors.new_tensor([name in truth.complete for name in names]).bool().repeat(len(priors), 1)
    labels = priors.new_full((len(priors), len(names)), -1)
    if not truth.things:
        return priors, labels, torch.zeros_like(background[:, 0]), background
    boxes = priors.new_tensor([thing.box for thing in truth.things])
    told = priors.new_tensor([[thing.classes.get(name, -1) for name in names] for thing in truth.things])
    ignored = priors.new_tensor([thing.doubtful for thing in truth.things]).bool()
    overlaps = box_iou(boxes, priors)
    # Small things overlap no prior well, so each takes its best few.
    claims = overlaps.scatter_add(1, overlaps.topk(MIN_MATCHES).indices, overlaps.new_full(overlaps.shape, MATCH_IOU))
    best, owner = (claims * ~ignored[:, None]).max(0)
    matched = best >= MATCH_IOU
    labels[matched] = told[owner[matched]]
    near = (claims >= torch.where(ignored, 0.25, 0.4)[:, None]).float()
    return boxes[owner], labels, matched, background & (near.T @ (told == 1).float() == 0) & ~matched[:, None]
