"""How well the reader's probabilities are calibrated, on held-back real plates: python benchmarks/plates.py OPEN_DATA

Each plate is read in its own photo, as it is and with the photo squeezed to half of its width.
"""

import asyncio
import math
import tempfile
from bisect import bisect
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import typer

from gatepost.domain.geometry import Box
from gatepost.domain.plate_keys import folded
from gatepost.inference.local import LocalRuntime
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.training.datasets.plates import CUT, plate_photos
from gatepost.vision.picture import resized
from gatepost.vision.plates import LOGITS, read_plate
from gatepost.vision.quads import box_of

EDGES = (0, 0.5, 0.9, 0.99)
WORK = Path(tempfile.gettempdir()) / "gatepost-plates"
MODELS = (Model.PLATE_LOCATOR, Model.PLATE_READER)


class Sharpened(LocalRuntime):
    """The shipped plate networks, with the reader's logits multiplied by a factor."""

    def __init__(self, factor):
        super().__init__({model: max((SHIPPED / model).glob("*/model.onnx")) for model in MODELS})
        self.factor = factor

    async def run(self, model, images):
        outputs = await super().run(model, images)
        if model is Model.PLATE_READER:
            outputs[..., LOGITS] *= self.factor
        return outputs


async def reads_of(photos, runtime):
    reads = []
    for photo in photos:
        for plate in (each for each in photo.plates if each.text and each.text != CUT):
            (height, width), box = photo.grey.shape, box_of(plate.quad)
            squeezed = resized(photo.grey, (width // 2, height)), Box(box.x0 / 2, box.y0, box.x1 / 2, box.y1)
            for pixels, rough in ((photo.grey, box), squeezed):
                reads.append((await read_plate(runtime, pixels, rough), folded(plate.text.replace("/", ""))))
    return reads


def main(open_data: Path, work: Path = WORK):
    photos = [photo for photo in plate_photos(open_data, work) if photo.held_back]
    for factor in (0.8, 1.25, 1):
        reads = asyncio.run(reads_of(photos, Sharpened(factor)))
        loss = fmean(-math.log(max(read.candidates.get(truth, 0) if read else 0, 1e-3)) for read, truth in reads)
        print(f"logits times {factor}: log loss {loss:.3f}")
    bins = defaultdict(list)
    for read, truth in reads:
        score = read.score if read else 0
        bins[EDGES[bisect(EDGES, score) - 1]].append((score, bool(read) and folded(read.text) == truth))
    for edge, each in sorted(bins.items()):
        said, right = map(fmean, zip(*each, strict=True))
        print(f"from {edge:4}: {len(each):4} reads, said {said:.3f}, right {right:.3f}")


typer.run(main)
