"""SSD-ML's loss: objectness with hard negatives mined over the batch, binary classes, and boxes."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torchvision.ops import box_convert, box_iou, generalized_box_iou_loss

from gatepost.training.datasets.labelled import Label
from gatepost.training.ssd.network import SsdMl

NEGATIVES_PER_POSITIVE = 3
"""The number of hard negatives for each matched prior box, as in the SSD paper."""
MATCH_IOU = 0.5
"""The overlap (IoU) from which a prior box matches a labelled one, as in the SSD paper."""
MIN_MATCHES = 3
"""The number of its best prior boxes that each labelled box takes, whatever their overlap. Chosen by judgement."""
BOX_WEIGHT = 4.0
"""The weight of the box loss, against objectness at 1. Chosen by judgement."""
NEAR_IOU = 0.4
"""The overlap (IoU) with a labelled box from which a prior box is not background. Chosen by judgement."""
NEAR_IGNORED_IOU = 0.25
"""The same overlap for a doubtful box. Chosen by judgement."""


@dataclass(frozen=True)
class Truth:
    """The labels of one training image."""

    things: list[Label]
    complete: frozenset[str]
    """The root classes of which every instance is labelled, so that all else is background for them."""


def ssd_loss(model: SsdMl, images: Tensor, truths: list[Truth]) -> Tensor:
    """The loss of a batch, for each matched prior box."""
    offsets, logits = model.predict(images)
    with torch.autocast(images.device.type, enabled=False):
        priors = box_convert(model.priors, "cxcywh", "xyxy")
        matches = (_match(priors, truth, list(model.layout.tree)) for truth in truths)
        boxes, labels, matched, background = (torch.stack(each) for each in zip(*matches, strict=True))
        count = max(int(matched.sum()), 1)
        labelled, negatives = model.class_losses(logits, labels, background)
        hardest = negatives.topk(min(NEGATIVES_PER_POSITIVE * count, len(negatives))).values
        box_loss: Tensor = generalized_box_iou_loss(model.boxes(offsets)[matched], boxes[matched], reduction="sum")
        return (labelled + hardest.sum() + BOX_WEIGHT * box_loss) / count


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
    near = (claims >= torch.where(ignored, NEAR_IGNORED_IOU, NEAR_IOU)[:, None]).float()
    return boxes[owner], labels, matched, background & (near.T @ (told == 1).float() == 0) & ~matched[:, None]
