"""How often a partly hidden plate is taken for a whole one: python benchmarks/hidden_plates.py SETS

The frames are real. The picture's edge, the posts and the arms are simulated.
"""

import asyncio
import csv
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageDraw

from gatepost.bootstrap.wiring import open_embedded
from gatepost.domain.geometry import Box
from gatepost.domain.plate_keys import folded
from gatepost.platform.settings import load_settings
from gatepost.vision.picture import read_picture

FAR = 50
COLOURS = ["#282828", "#808080", "#ebebeb", "#e6be14", "#c81e1e"]


def behind(image, box, rng):
    hidden = image.copy()
    ImageDraw.Draw(hidden).rectangle(box, rng.choice(COLOURS))
    return hidden


def hidden_views(image, plate, two_rows, rng):
    lost, middle, between = rng.uniform(0.2, 0.4), rng.uniform(0.25, 0.6), rng.uniform(0.45, 0.55)
    whole = Box(0, 0, *image.size)

    def only(shares):
        return image.crop(plate.part(shares).intersection(whole).rounded())

    yield "The picture's edge, at an end", only(rng.choice([Box(-FAR, -FAR, 1 - lost, FAR), Box(lost, -FAR, FAR, FAR)]))
    end = rng.choice([Box(1 - lost, -FAR, 1.2, FAR), Box(-0.2, -FAR, lost, FAR)])
    yield "A post, at an end", behind(image, plate.part(end), rng)
    yield "A post, in the middle", behind(image, plate.part(Box(middle, -FAR, middle + 0.17, FAR)), rng)
    if two_rows:
        yield (
            "The picture's edge, on a row",
            only(rng.choice([Box(-FAR, -FAR, FAR, between), Box(-FAR, between, FAR, FAR)])),
        )
        row = rng.choice([Box(-FAR, between, FAR, between + 0.7), Box(-FAR, between - 0.7, FAR, between)])
        yield "An arm, on a row", behind(image, plate.part(row), rng)


async def measure(sets, site):
    tried, missed, rng = Counter(), Counter(), random.Random(2)
    async with open_embedded(load_settings(site)) as (analyser, _):
        for labels in (sets / "plates/expected.csv", sets / "more_plates/expected.csv"):
            for row in csv.DictReader(labels.read_text().splitlines()):
                pixels, truth = read_picture(labels.parent / row["file"]), folded(row["plate"])
                plate = (await analyser.analyse(pixels)).plate
                if plate is None or folded(plate.text) != truth:
                    continue
                two_rows = row["file"].startswith("motorcycles")
                for kind, view in hidden_views(Image.fromarray(pixels), Box(*plate.box), two_rows, rng):
                    read = (await analyser.analyse(np.asarray(view))).plate
                    here = read and (kind.startswith("The") or Box(*plate.box).contains_centre(Box(*read.box)))
                    tried[kind] += 1
                    missed[kind] += bool(here and not read.cut and folded(read.text) != truth)
    for kind, count in tried.items():
        print(f"{kind}: {missed[kind]} of {count} taken for another whole plate")


def main(sets: Path):
    with tempfile.TemporaryDirectory() as site:
        asyncio.run(measure(sets, Path(site)))


typer.run(main)
