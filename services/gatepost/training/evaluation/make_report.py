"""The report of `gatepost eval mmr`."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gatepost.bootstrap.wiring import open_head_trainer
from gatepost.domain.examples import Example
from gatepost.enrolment.mmr.head import mirrored_features
from gatepost.inference.runtime import Floats
from gatepost.platform.settings import Settings
from gatepost.training.evaluation.make_sets import examples_to_score
from gatepost.training.evaluation.makes import MakeScores, Name, head_predictions, held_back_fifth
from gatepost.training.evaluation.report import Report, Table
from gatepost.vision.picture import Size, decode

if TYPE_CHECKING:
    from gatepost.training.evaluation.charts import Charts

Recogniser = Callable[[list[Example], np.ndarray], list[Name]]
"""A function that learns from the examples outside a mask, and names the model of each one inside it."""


def _names(examples: list[Example]) -> list[Name]:
    return [example.name for example in examples]


def dinov2_recogniser(settings: Settings, whole: bool, device: str) -> Recogniser:
    """A head on DINOv2's features: the served graph's for fronts, or torch's for whole vehicles."""
    if whole:
        from gatepost.training.mmr.backbone import features_at_any_size

        return lambda examples, mask: head_predictions(_names(examples), features_at_any_size(examples, device), mask)

    async def features(examples: list[Example]) -> Floats:
        async with open_head_trainer(settings) as trainer:
            return await mirrored_features(trainer.runtime, examples)

    return lambda examples, mask: head_predictions(_names(examples), asyncio.run(features(examples)), mask)


def alexnet_recogniser(weights: Path | None, steps: int, device: str) -> Recogniser:
    """The paper's AlexNet, trained end to end. It needs torch."""
    from gatepost.training.baselines.alexnet import alexnet_predictions

    return lambda examples, mask: alexnet_predictions(
        _names(examples), [decode(each.png) for each in examples], mask, weights, steps, device
    )


def make_report(
    settings: Settings, recognise: Recogniser, folder: Path | None, *, whole: Size | None, charts: "Charts | None"
) -> Report:
    """Top-1, each model's precision and recall, and the most confused pairs, on a fifth that is held back."""

    async def load() -> list[Example]:
        async with open_head_trainer(settings) as trainer:
            return await examples_to_score(trainer, folder, whole)

    examples = asyncio.run(load())
    held_back = held_back_fifth(names := _names(examples))
    scores = MakeScores(names, held_back, recognise(examples, held_back))
    yield f"Top-1: {scores.top1:.3f} on {scores.held_back} pictures of {len(scores.models)} models.\n"
    rows = [
        [" ".join(name), str(learned_from), str(held), f"{precision:.2f}", f"{recall:.2f}"]
        for name, learned_from, held, precision, recall in scores.models
    ]
    yield Table(["Model", "Learned from", "Held back", "Precision", "Recall"], rows)
    if scores.confused:
        yield ""
        yield Table(
            ["Confused", "With", "Times"], [[*map(" ".join, pair), str(count)] for pair, count in scores.confused]
        )
    if charts:
        figures = {name: [getattr(each, name) for each in scores.models] for name in ("precision", "recall")}
        charts.draw_against_samples([each.learned_from for each in scores.models], figures, "mmr-by-samples.png")
