"""How often a stranger is misread as a registered plate: python benchmarks/strangers.py SETS

Each made-up stranger is given the doubts of one real frame's read. Every wrong text of that read becomes a wrong
text of the stranger's, with as many characters changed, and always into the national format. Real misreads often
fall outside the format, so this overstates the risk.
"""

import asyncio
import csv
import random
import string
import tempfile
from datetime import datetime
from pathlib import Path

import typer
from rapidfuzz.distance import Levenshtein

from gatepost.bootstrap.wiring import open_embedded
from gatepost.domain.analysis import PlateRead
from gatepost.domain.plate_keys import folded
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.plate import density, depends_on_density, match_plate, neighbours
from gatepost.platform.settings import load_settings
from gatepost.vision.picture import read_picture

FORMATS = {"ABC123": "LLL999", "AB1234": "LL9999"}
KINDS = {"L": folded(string.ascii_uppercase), "9": string.digits}
STRANGERS = 100_000
NOW = datetime.fromisoformat("2027-01-01")


async def real_doubts(sets):
    """For each frame, the probability of each text and how many characters that text has wrong."""
    doubts = []
    with tempfile.TemporaryDirectory() as site:
        async with open_embedded(load_settings(Path(site))) as (analyser, _):
            for labels in (sets / "plates/expected.csv", sets / "more_plates/expected.csv"):
                for row in csv.DictReader(labels.read_text().splitlines()):
                    read = (await analyser.analyse(read_picture(labels.parent / row["file"]))).plate
                    texts = read.candidates.items() if read and not read.cut else ()
                    doubts.append([(each, Levenshtein.distance(text, folded(row["plate"]))) for text, each in texts])
    return doubts


def misread(plate, pattern, wrong, rng):
    text = list(plate)
    for at in rng.sample(range(len(plate)), min(wrong, len(plate))):
        text[at] = rng.choice(KINDS[pattern[at]].replace(plate[at], ""))
    return "".join(text)


def admitted(plate, pattern, doubts, registry, rng):
    readings = {misread(plate, pattern, wrong, rng): probability for probability, wrong in doubts}
    fitting = {text: Registration(plate=text) for text in readings if text in registry}
    if not fitting:
        return False
    read, best = PlateRead.of(readings, (0, 0, 1, 1)), max(fitting, key=readings.get)
    crowded = sum(each in registry for each in neighbours(best)) if depends_on_density(readings[best]) else 0
    context = PolicyContext(NOW, fitting, density=density(len(registry), best, crowded))
    return match_plate(read, context).registration is not None


def main(sets: Path):
    doubts, rng = asyncio.run(real_doubts(sets)), random.Random(0)
    print("Format  Registered  Strangers admitted  With a registered plate  Registered drivers admitted")
    for example, pattern in FORMATS.items():
        plates = iter(lambda pattern=pattern: "".join(rng.choice(KINDS[kind]) for kind in pattern), None)
        for size in (1000, 100_000):
            registry = set()
            while len(registry) < size:
                registry.add(next(plates))
            visitors = [next(plates) for _ in range(STRANGERS)]
            strangers = [plate for plate in visitors if plate not in registry]
            wrongly = sum(admitted(plate, pattern, rng.choice(doubts), registry, rng) for plate in strangers)
            regulars = rng.choices(sorted(registry), k=10_000)
            rightly = sum(admitted(plate, pattern, rng.choice(doubts), registry, rng) for plate in regulars)
            print(f"{example}  {size:10,}  {wrongly:18}  {STRANGERS - len(strangers):23}  {rightly / 10_000:27.3f}")


typer.run(main)
