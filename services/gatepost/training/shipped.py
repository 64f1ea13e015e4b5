"""The recipes of the shipped models."""

from pathlib import Path

import numpy as np
from torch import nn

from gatepost.errors import UserError
from gatepost.inference.repository import GRAPH_FILE
from gatepost.inference.runtime import Model
from gatepost.training.export import export
from gatepost.training.loop import Run
from gatepost.training.permit.head import OTHER_STICKERS
from gatepost.training.reader.train import train_reader
from gatepost.training.ssd.network import PARTS, VEHICLES
from gatepost.training.ssd.train import train_ssd
from gatepost.training.sticker.network import StickerYolo
from gatepost.training.sticker.train import open_samples, train_sticker
from gatepost.training.verifier.train import train_verifier

STEPS = {
    Model.VEHICLE_DETECTOR: 5000,
    Model.PART_DETECTOR: 6000,
    Model.STICKER_DETECTOR: 4000,
    Model.STICKER_VERIFIER: 3000,
    Model.PLATE_READER: 30000,
    Model.MMR_CLASSIFIER: 0,
}
"""Batches, or for the verifier the windshields that its candidates come from."""


def build(model: Model, open_data: Path, out: Path, work: Path, steps: int | None, fonts: Path, device: str) -> Path:
    run, path = Run(steps or STEPS[model], work, device), out / model / "1" / GRAPH_FILE
    network: nn.Module
    match model:
        case Model.VEHICLE_DETECTOR | Model.PART_DETECTOR:
            network = train_ssd(VEHICLES if model is Model.VEHICLE_DETECTOR else PARTS, open_data, run)
        case Model.STICKER_DETECTOR:
            network = train_sticker(StickerYolo(), open_samples(open_data, work), run)
        case Model.STICKER_VERIFIER:
            detector = out / Model.STICKER_DETECTOR / "1" / GRAPH_FILE
            if not detector.exists():
                raise UserError(f"The verifier learns from the detector's mistakes: build {detector} first.")
            network, others = train_verifier(detector, open_samples(open_data, work), run.steps)
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(out / model / OTHER_STICKERS.name, others.astype(np.float16))
        case Model.PLATE_READER:
            network = train_reader(open_data, fonts, run)
        case Model.MMR_CLASSIFIER:
            from gatepost.training.mmr.backbone import MakeModelFeatures

            network = MakeModelFeatures()
    export(network, model, path)
    return path
