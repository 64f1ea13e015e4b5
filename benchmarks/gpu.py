"""A GPU against the CPU, and against the papers' pipeline: python benchmarks/gpu.py PICTURES [--provider tensorrt]

It needs onnxruntime-gpu in place of onnxruntime. Each timed call includes its copies to and from the GPU.
"""

import asyncio
import tempfile
import time
from collections import Counter
from enum import StrEnum, auto
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
import typer
from speed import baseline

from gatepost.cli.options import print_table
from gatepost.domain.geometry import Box
from gatepost.domain.lane import Lane
from gatepost.enrolment.folders import pictures_in
from gatepost.inference.local import CPU, CUDA, CUDA_OPTIONS
from gatepost.inference.repository import CONFIG_FILE, SHIPPED, Repository, graph_name
from gatepost.inference.runtime import INPUT, MAX_BATCH, Model
from gatepost.inference.triton_config import tensorrt_options
from gatepost.platform.settings import load_settings
from gatepost.vision.picture import read_picture
from gatepost.vision.pipeline import analyse
from gatepost.vision.views import VIEWS

BATCHES = (1, MAX_BATCH)
WARM_UP_CALLS = 3
TIMED_CALLS = 15
SAME_BOX_IOU = 0.8
"""The overlap from which two boxes agree. One pixel of rounding takes a tenth from a sticker's."""


class Provider(StrEnum):
    """What runs the graphs on the GPU."""

    CUDA = auto()
    TENSORRT = auto()


class CountingRunner:
    """Runs one model at a time, and counts the images that each is shown."""

    def __init__(self, sessions):
        self.sessions, self.shown = sessions, Counter()

    async def run(self, model, images):
        self.shown[model] += len(images)
        return self.sessions[model].run(None, {INPUT: images})[0]


def on_gpu(graph, *before_cuda):
    providers = [*before_cuda, (CUDA, CUDA_OPTIONS)]
    session = onnxruntime.InferenceSession(graph, providers=providers)
    if session.get_providers()[0] != providers[0][0]:  # ONNX Runtime falls back with only a warning.
        raise SystemExit(f"{providers[0][0]} did not load {graph}.")
    return session


def ours_on_gpu(repository, model, provider, work):
    graph = repository.runnable(model).with_name(graph_name(model))
    if provider is Provider.CUDA:
        return on_gpu(graph)
    options = tensorrt_options((SHIPPED / model / CONFIG_FILE).read_text(), work / model)
    return on_gpu(graph, ("TensorrtExecutionProvider", options | {"trt_fp16_enable": "True"}))


def timed(call, *arguments):
    started = time.perf_counter()
    return call(*arguments), 1000 * (time.perf_counter() - started)


def analysed(runner, pictures):
    """Each picture's analysis, and the milliseconds that each took."""
    results = [timed(asyncio.run, analyse(runner, {}, pixels, Lane(), portrait=True)) for pixels in pictures]
    return tuple(zip(*results, strict=True))


def same_boxes(ours, theirs):
    ours, theirs = ([Box(*each.box) for each in found if each] for found in (ours, theirs))
    return len(ours) == len(theirs) and all(any(a.iou(b) >= SAME_BOX_IOU for b in theirs) for a in ours)


def compare(on_cpu, others):
    pairs = list(zip(on_cpu, others, strict=True))
    parts = {
        "vehicle": lambda a, b: same_boxes([a], [b]),
        "windshield": lambda a, b: same_boxes([a], [b]),
        "stickers": same_boxes,
        "plate": lambda a, b: a and b and (a.text, a.cut) == (b.text, b.cut),
    }
    rows = []
    for part, same in parts.items():
        found = [both for pair in pairs if any(both := [getattr(each, part) for each in pair])]
        rows.append([part, str(len(found)), str(sum(bool(same(*both)) for both in found))])
    print_table(["Part", "Pictures in which either found it", "The same on both"], rows)
    gaps = [abs(a.plate.score - b.plate.score) for a, b in pairs if a.plate and b.plate]
    print(f"A plate's probability differs by at most {max(gaps, default=0):.4f}.")


def ms_per_image(session, shape, batch):
    feed = {INPUT: np.random.default_rng(0).integers(0, 256, (batch, *shape), np.uint8)}
    times = [timed(session.run, None, feed)[1] for _ in range(WARM_UP_CALLS + TIMED_CALLS)]
    return median(times[WARM_UP_CALLS:]) / batch


def time_networks(title, networks):
    """`networks` gives each one's name, session, shape of image, and number of images in a verdict."""
    rows, total = [], np.zeros(len(BATCHES))
    for name, session, shape, images in networks:
        times = np.array([ms_per_image(session, shape, batch) for batch in BATCHES])
        total += times * images
        rows.append([name, f"{images:.1f}", *(f"{each:.3f}" for each in times)])
    rows.append(["A verdict", "", *(f"{each:.3f}" for each in total)])
    rows.append(["Verdicts a second", "", *(f"{1000 / each:.0f}" for each in total)])
    print_table([f"{title}, ms an image", "Images", *(f"Batch {each}" for each in BATCHES)], rows)


def main(pictures: Path, provider: Provider = Provider.CUDA):
    frames = [read_picture(path) for path in pictures_in(pictures)]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        repository = Repository.from_settings(load_settings(work / "site"))
        gpu = CountingRunner({model: ours_on_gpu(repository, model, provider, work) for model in Model})
        cpu = {model: onnxruntime.InferenceSession(repository.runnable(model), providers=[CPU]) for model in Model}
        compare(analysed(CountingRunner(cpu), frames)[0], analysed(gpu, frames)[0])
        middle, slow = np.percentile(analysed(gpu, frames)[1], (50, 95))
        print(f"A whole analysis of a decoded picture: median {middle:.1f} ms, p95 {slow:.1f} ms.")
        # A picture without a windshield needs fewer networks, but a full verdict shows each at least one image.
        images = {model: max(1, gpu.shown[model] / gpu.shown[Model.VEHICLE_DETECTOR]) for model in Model}
        time_networks("Gatepost", ((each, gpu.sessions[each], VIEWS[each].shape, images[each]) for each in Model))
        papers = ((name, on_gpu(graph)) for name, graph in baseline.graphs(work).items())
        time_networks(
            "The papers, with CUDA", ((name, each, each.get_inputs()[0].shape[1:], 1) for name, each in papers)
        )


if __name__ == "__main__":
    typer.run(main)
