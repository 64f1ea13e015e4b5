"""Trains the verifier on the detector's own candidates, right and wrong, as the ParkingSticker paper does.

In the same batches it learns to tell made-up permit designs apart, so that a site can teach its own from one picture.
"""

import random
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from gatepost.domain.geometry import Box
from gatepost.enrolment.permit.views import on_glass
from gatepost.inference.local import open_session
from gatepost.inference.runtime import INPUT
from gatepost.platform.progress import track
from gatepost.synthesis.camera import relit
from gatepost.training.loop import Run, fit
from gatepost.training.sticker.samples import StickerSamples
from gatepost.training.synthetic_plates.typefaces import Face
from gatepost.training.verifier.designs import random_design
from gatepost.training.verifier.network import StickerVerifier
from gatepost.vision.detections import nms
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.views import STICKER

FAMILIES = 5
"""Families in a batch.

A family is a design, the same in another colour, and another design in the colours of each. Chosen by judgement.
"""
VIEWS = 3
"""Crops of each design in a batch. Chosen by judgement."""
CANDIDATES = 20
"""The detector's candidates in a batch, half of them right. Chosen by judgement."""
WINDSHIELDS_PER_STEP = 3
"""The windshields from which candidates are collected, for each training step. Chosen by judgement."""
OTHER_STICKER_COUNT = 5000
"""The candidates whose features are shipped as examples of what is no permit. Chosen by judgement."""
MIN_CONFIDENCE = 0.005
"""The detector's confidence from which a box is a candidate.

Chosen lower than in serving, as it makes few bold mistakes on windshields that it has learned from.
"""
TEMPERATURE = 0.1
"""The temperature of the contrastive loss. Chosen by judgement."""


def candidates(detector: Path, samples: StickerSamples, count: int) -> tuple[list[Pixels], list[Pixels]]:
    """Crops of the detector's candidates on so many windshields: the right ones, and the wrong ones."""
    session, right, wrong = open_session(detector), [], []
    for seed in track(range(count), "Collecting the detector's candidates"):
        image, labels = samples.draw(random.Random(-1 - seed))
        rows = session.run(None, {INPUT: image[None]})[0][0]
        found = [each.box for each in nms(rows, bounds(image), 0, MIN_CONFIDENCE, overlap=0.1)]
        misses = [box for box in found if not any(label.box.intersection(box).area for label in labels)]
        hits = [box for box in found if any(label.box.iou(box) > 0.4 for label in labels if not label.doubtful)]
        right += [STICKER.cut(image, box) for box in hits[:2]]
        wrong += [STICKER.cut(image, box) for box in misses[:3]]
    return right, wrong


def _design_views(samples: StickerSamples, faces: list[Face], rng: random.Random) -> list[Pixels]:
    def real_glass() -> tuple[Pixels, Box]:
        shield = rng.choice(samples.windshields)
        side = shield.box.width * rng.uniform(0.12, 0.22)
        x, y = rng.uniform(0.08, 0.92), rng.uniform(0.2, 0.85)
        return shield.bare, Box.around(*shield.box.part(Box(x, y, x, y)).centre, side, side)

    views = []
    for _ in range(FAMILIES):
        design = random_design(rng, faces)
        older = design.in_another_colour(rng)
        for each in (design, older, random_design(rng, faces, design), random_design(rng, faces, older)):
            views += [on_glass(each.drawn(rng), rng, real_glass() if view else None) for view in range(VIEWS)]
    return views


def _contrast(features: Tensor, views: int) -> Tensor:
    """The contrastive loss.

    Each of the first `views` rows should be nearest to its own design's other views, among all rows.
    """
    rows = torch.arange(len(features), device=features.device)
    itself, same = rows[:views, None] == rows, rows[:views, None] // VIEWS == rows // VIEWS
    probabilities = (features[:views] @ features.T / TEMPERATURE).masked_fill(itself, -1e4).log_softmax(1)
    return -probabilities[same & ~itself].mean()


def train_verifier(
    detector: Path, samples: StickerSamples, faces: list[Face], run: Run
) -> tuple[StickerVerifier, np.ndarray]:
    """Trains the verifier. It also returns some candidates' features, as examples of what is no site's permit."""
    model, (right, wrong) = StickerVerifier(), candidates(detector, samples, WINDSHIELDS_PER_STEP * run.steps)

    def batch_loss(rng: random.Random) -> Tensor:
        views = _design_views(samples, faces, rng)
        found = [
            relit(crop[:, :: rng.choice([1, -1])].copy(), rng)
            for kind in (right, wrong)
            for crop in rng.choices(kind, k=CANDIDATES // 2)
        ]
        logits, features = model.predict(run.tensor(views + found))
        truths = (torch.arange(CANDIDATES, device=logits.device) < CANDIDATES // 2).float()
        with torch.autocast(logits.device.type, enabled=False):
            return _contrast(features, len(views)) + binary_cross_entropy_with_logits(logits[len(views) :], truths)

    fit("sticker_verifier", model, batch_loss, run, rate=1e-3)
    others = random.Random(0).sample(right + wrong, min(OTHER_STICKER_COUNT, len(right + wrong)))
    with torch.inference_mode():
        batches = torch.split(torch.from_numpy(np.stack(others)), 64)
        return model, torch.cat([model.predict(batch)[1] for batch in batches]).numpy()
