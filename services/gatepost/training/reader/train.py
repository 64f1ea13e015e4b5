"""Trains the plate reader."""

import asyncio
import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, ctc_loss

from gatepost.inference.local import LocalRuntime
from gatepost.inference.runtime import Model
from gatepost.training.datasets.plates import training_photos
from gatepost.training.loop import Run, fit
from gatepost.training.reader.network import PlateReader
from gatepost.training.reader.samples import ReaderSamples, Sample, Straighten
from gatepost.training.synthetic_plates.plates import PlateFactory
from gatepost.training.synthetic_plates.pool import PlatePool
from gatepost.vision.labels import ALPHABET
from gatepost.vision.picture import Pixels
from gatepost.vision.plate_locator import refine
from gatepost.vision.plates import CLASSES, CUT_LOGIT, LOGITS
from gatepost.vision.quads import Quad, box_of

BATCH = 48
SHARPNESS = 1.1
"""The factor on the trained logits that calibrates them on held-back real plates, by benchmarks/plates.py."""
MIN_AGREEMENT = 0.6
"""The overlap (IoU) that found corners need with a labelled box. Chosen by eye."""


def reader_loss(output: Tensor, samples: list[Sample]) -> Tensor:
    """CTC on each row of the legible plates, and whether each plate is cut."""
    legible = {at: each.text for at, each in enumerate(samples) if each.text is not None}
    rows = [row for text in legible.values() for row in text.rpartition("/")[::2]]
    targets = torch.tensor([ALPHABET.index(character) + 1 for row in rows for character in row])
    logits = output[list(legible), :, LOGITS].transpose(0, 1).reshape(-1, len(rows), CLASSES)
    columns, lengths = [len(logits)] * len(rows), [len(row) for row in rows]
    misread = ctc_loss(logits.log_softmax(-1), targets, columns, lengths, reduction="sum", zero_infinity=True)  # type: ignore[arg-type]
    judged = {at: not each.whole for at, each in enumerate(samples) if each.whole is not None}
    cut = output[list(judged), :, CUT_LOGIT].logsumexp(1)
    misjudged = binary_cross_entropy_with_logits(cut, cut.new_tensor(list(judged.values())), reduction="sum")
    return (misread + 3 * misjudged) / len(samples)


def straightener(locator: Path) -> Straighten:
    """Gives a real plate the corners that the locator finds, unless they are at odds with its labelled box."""
    runtime = LocalRuntime({Model.PLATE_LOCATOR: locator})

    def straighten(grey: Pixels, labelled: Quad) -> Quad:
        found = asyncio.run(refine(runtime, grey, box_of(labelled)))
        return found.quad if found and found.box.iou(box_of(labelled)) >= MIN_AGREEMENT else labelled

    return straighten


def train_reader(open_data: Path, fonts: Path, locator: Path, run: Run) -> PlateReader:
    model, pool = PlateReader(), PlatePool(PlateFactory(fonts))
    samples = ReaderSamples(training_photos(open_data, run.work), pool, straightener(locator))

    def batch_loss(rng: random.Random) -> Tensor:
        batch = [samples.draw(rng) for _ in range(BATCH)]
        return reader_loss(model(run.tensor([each.pixels[..., None] for each in batch])), batch)

    fit("plate_reader", model, batch_loss, run, rate=2e-3)
    for parameter in model.rows.parameters():
        parameter.data *= SHARPNESS
    return model
