"""How well the reader's probabilities are calibrated, on held-back real crops: python benchmarks/plates.py OPEN_DATA"""

import asyncio
import csv
from bisect import bisect
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import typer
from rapidfuzz.distance import Levenshtein

from gatepost.inference.local import LocalRuntime
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.training.datasets.labelled import is_held_back
from gatepost.vision.picture import bounds, read_picture
from gatepost.vision.plates import read_plate

EDGES = (0, 0.6, 0.85, 0.95, 0.99)
"""The lower edge of each bin of probabilities. Chosen by judgement."""
TWINS = str.maketrans("OI", "01")  # The labels mix them.


async def measure(open_data):
    runtime = LocalRuntime({Model.PLATE_READER: SHIPPED / "plate_reader/1/model.onnx"})
    whole, bins = [], defaultdict(list)
    for labels in open_data.glob("*_plate_text/labels.csv"):
        for row in filter(lambda row: is_held_back(row["text"]), csv.DictReader(labels.read_text().splitlines())):
            pixels = read_picture(labels.parent / "images" / row["file"])
            # The crops come with the margin that the reader adds.
            read = await read_plate(runtime, pixels, bounds(pixels).grown(-0.05, -0.08))
            text, truth = (each.translate(TWINS) for each in (read.text if read else "", row["text"].replace("/", "")))
            whole.append(text == truth)
            wrong = {min(edit.src_pos, len(text) - 1) for edit in Levenshtein.editops(text, truth)}
            for at, character in enumerate(read.characters if read else ()):
                probability = sum(
                    each for option, each in character.probabilities.items() if option.translate(TWINS) == text[at]
                )
                bins[EDGES[bisect(EDGES, probability) - 1]].append((probability, at not in wrong))
    print(f"{fmean(whole):.3f} of {len(whole)} plates read whole")
    for edge, characters in sorted(bins.items()):
        said, right = (fmean(each) for each in zip(*characters, strict=True))
        print(f"from {edge:4}: {len(characters):4} characters, said {said:.3f}, right {right:.3f}")


def main(open_data: Path):
    asyncio.run(measure(open_data))


typer.run(main)
