"""Trains the plate reader."""

import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import ctc_loss

from gatepost.training.loop import Run, fit
from gatepost.training.reader.network import PlateReader
from gatepost.training.reader.samples import PlateSamples
from gatepost.vision.labels import ALPHABET

BATCH = 48


def train_reader(open_data: Path, fonts: Path, run: Run) -> PlateReader:
    samples, model = PlateSamples(open_data, fonts), PlateReader()

    def batch_loss(rng: random.Random) -> Tensor:
        crops, texts = zip(*(samples.draw(rng) for _ in range(BATCH)), strict=True)
        rows = [row for text in texts for row in text.rpartition("/")[::2]]
        targets = torch.tensor([ALPHABET.index(character) + 1 for row in rows for character in row])
        probabilities = model.logits(run.tensor(list(crops))).flatten(0, 1).log_softmax(-1).transpose(0, 1)
        columns, lengths = [len(probabilities)] * len(rows), [len(row) for row in rows]
        return ctc_loss(probabilities, targets, columns, lengths, reduction="sum", zero_infinity=True) / BATCH  # type: ignore[arg-type]

    fit("plate_reader", model, batch_loss, run, rate=3e-3)
    return model
