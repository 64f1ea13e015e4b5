"""Trains the verifier as the ParkingSticker paper does: on the detector's own candidates, right and wrong."""

import random
from pathlib import Path

import numpy as np
import torch

from gatepost.geometry import Box
from gatepost.inference.local import open_session
from gatepost.inference.runtime import INPUT
from gatepost.progress import track
from gatepost.training.linear import fit_linear
from gatepost.training.sticker.samples import StickerSamples
from gatepost.training.verifier.network import StickerVerifier
from gatepost.vision.detections import suppressed
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.views import STICKER

OTHER_STICKER_COUNT = 1200
LEAST_CONFIDENCE = 0.01
"""Lower than in serving: on windshields that it has learned from, the detector makes few bold mistakes."""


def candidates(detector: Path, samples: StickerSamples, count: int) -> tuple[list[Pixels], list[bool]]:
    session, crops, truths = open_session(detector), [], []
    for seed in track(range(count), "Collecting the detector's candidates"):
        image, labels = samples.draw(random.Random(-1 - seed))
        rows = session.run(None, {INPUT: image[None]})[0][0]
        found = suppressed(rows, bounds(image), 0, LEAST_CONFIDENCE, overlap=0.1)
        wrong = [each.box for each in found if not any(label.box.within(each.box).area for label in labels)]
        sure: list[Box] = [label.box for label in labels if not label.doubtful]
        right = [each.box for each in found if any(box.iou(each.box) > 0.4 for box in sure)]
        for box in right[:2] + wrong[:3]:
            crops.append(STICKER.cut(image, box))
            truths.append(box in right)
    return crops, truths


@torch.inference_mode()
def features_of(model: StickerVerifier, crops: list[Pixels]) -> np.ndarray:
    batches = torch.split(torch.from_numpy(np.stack(crops)), 32)
    return torch.cat([model.features(batch) for batch in track(batches, "Running ResNet50")]).numpy()


def train_verifier(detector: Path, samples: StickerSamples, count: int) -> tuple[StickerVerifier, np.ndarray]:
    """The verifier, and the features of some candidates as examples of what is no site's permit."""
    model = StickerVerifier().eval()
    crops, truths = candidates(detector, samples, count)
    features = features_of(model, crops)
    weights, biases = fit_linear(features, np.array(truths, int), looseness=0.003)
    model.head.load_state_dict(
        {"weight": torch.from_numpy(weights[1:] - weights[:1]), "bias": torch.from_numpy(biases[1:] - biases[:1])}
    )
    return model, features[:OTHER_STICKER_COUNT]
