"""How well one frame tells a front from a rear: python benchmarks/facing.py SETS OPEN_DATA"""

import asyncio
import tempfile
from collections import Counter
from pathlib import Path

import typer

from gatepost.bootstrap.wiring import open_runtime
from gatepost.domain.lane import Lane
from gatepost.platform.settings import load_settings
from gatepost.training.datasets.labelled import read_labelled
from gatepost.vision.picture import read_picture
from gatepost.vision.pipeline import analyse


async def measure(groups, site):
    async with open_runtime(load_settings(site)) as runtime:
        for name, paths in groups.items():
            told = Counter(
                [(await analyse(runtime, {}, read_picture(path), Lane(), portrait=True)).facing for path in paths]
            )
            print(f"{name}: {told['front']} fronts, {told['rear']} rears and {told[None]} in doubt")


def main(sets: Path, open_data: Path):
    photos = [each for name in ("street_windshields", "street_plates") for each in read_labelled(open_data / name)]
    groups = {
        f"Held-back street photos of {view}s": [each.path for each in photos if each.held_back and each.view == view]
        for view in ("front", "rear")
    }
    groups["Fronts at a garage's barriers"] = sorted((sets / "garage/frames").glob("*.jpg"))
    groups["Grey fronts from overhead"] = sorted((sets / "more_plates/mono").glob("*.jpg"))
    with tempfile.TemporaryDirectory() as site:
        asyncio.run(measure(groups, Path(site)))


typer.run(main)
