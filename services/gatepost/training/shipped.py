"""The recipes of the shipped models."""

import asyncio
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from gatepost.enrolment.permit.head import OTHER_STICKERS
from gatepost.inference.local import LocalRuntime
from gatepost.inference.repository import Repository, graph_name
from gatepost.inference.runtime import Model
from gatepost.training.datasets.drawn import drawn_photos
from gatepost.training.datasets.labelled import read_labelled
from gatepost.training.export import export
from gatepost.training.locator.train import train_locator
from gatepost.training.loop import Run
from gatepost.training.mmr.embedding import write_projection
from gatepost.training.mmr.facing import write_facing
from gatepost.training.mmr.whitening import write_whitening
from gatepost.training.reader.train import train_reader
from gatepost.training.ssd.network import PARTS, VEHICLES, SsdMl
from gatepost.training.ssd.train import open_training_photos, train_ssd
from gatepost.training.sticker.network import StickerYolo
from gatepost.training.sticker.train import open_samples, train_sticker
from gatepost.training.synthetic_plates.fonts import installed_faces
from gatepost.training.synthetic_plates.typefaces import drawn_faces
from gatepost.training.verifier.train import train_verifier

STEPS = {
    Model.VEHICLE_DETECTOR: 11500,
    Model.PART_DETECTOR: 6000,
    Model.STICKER_DETECTOR: 6500,
    Model.STICKER_VERIFIER: 3000,
    Model.PLATE_LOCATOR: 52000,
    Model.PLATE_READER: 68000,
    Model.MMR_CLASSIFIER: 0,
}
"""The number of batches on which each shipped model was trained."""


def build(model: Model, open_data: Path, out: Path, run: Run, fonts: Path, repository: Repository) -> Path:
    """Trains a model from the open sets, and exports it into the repository `out`.

    A model that learns from another takes that one from `out` if it is there, and otherwise as shipped.
    """
    shipped = replace(repository, site=repository.base)
    path, built = out / model / shipped.graph(model).parent.name / graph_name(model), replace(repository, site=out)
    network: nn.Module
    match model:
        case Model.VEHICLE_DETECTOR | Model.PART_DETECTOR:
            network = SsdMl(VEHICLES if model is Model.VEHICLE_DETECTOR else PARTS)
            train_ssd(network, open_training_photos(open_data, run.work), run)
        case Model.STICKER_DETECTOR:
            network = train_sticker(StickerYolo(), open_samples(open_data, run.work), run)
        case Model.STICKER_VERIFIER:
            faces, samples = drawn_faces() + 4 * installed_faces(fonts), open_samples(open_data, run.work)
            network, others = train_verifier(built.graph(Model.STICKER_DETECTOR), samples, faces, run)
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(out / model / OTHER_STICKERS.name, others.astype(np.float16))
        case Model.PLATE_LOCATOR:
            network = train_locator(open_data, fonts, run)
        case Model.PLATE_READER:
            network = train_reader(open_data, fonts, built.graph(Model.PLATE_LOCATOR), run)
        case Model.MMR_CLASSIFIER:
            from gatepost.training.mmr.backbone import MakeModelFeatures

            network = MakeModelFeatures()
    export(network, model, path)
    if model is Model.MMR_CLASSIFIER:
        needed = (Model.VEHICLE_DETECTOR, Model.PART_DETECTOR, Model.PLATE_LOCATOR, model)
        runtime = LocalRuntime({each: built.runnable(each) for each in needed})
        drawn = [photo for photo in drawn_photos(run.work) if photo.labels]
        fronts, rest = (read_labelled(open_data / name) for name in ("street_windshields", "street_plates"))
        asyncio.run(write_projection(runtime, fronts, drawn, out / model))
        asyncio.run(write_whitening(runtime, fronts + rest, out / model))
        asyncio.run(write_facing(runtime, fronts + rest, out / model))
    return path
