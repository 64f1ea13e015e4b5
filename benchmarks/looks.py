"""Clones in a real week, and simulated nights: python benchmarks/looks.py week GARAGE_SET, or night SITE_SET

Both play their frames through `gatepost replay`, at a site that starts with no traffic.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
import typer

from gatepost.domain.geometry import Box
from gatepost.synthesis.visits import another_visit, in_infrared
from gatepost.vision.picture import crop, encoded, read_picture

app = typer.Typer()


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def gatepost(data, *args):
    command = [Path(sys.executable).with_name("gatepost"), *map(str, args), "--data", data]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def verdicts(data, *args):
    return [json.loads(line) for line in gatepost(data, *args, "--json").splitlines()]


def report(passages):
    """Prints each case's passages, those that were allowed, and why the rest were not."""
    figures = defaultdict(Counter)
    for case, replies in passages:
        allowed = any(each["outcome"] == "allow" for each in replies)
        figures[case].update(["passages", *(["allowed"] if allowed else replies[-1]["reasons"])])
    print(json.dumps(figures, indent=1))


@app.command()
def week(garage: Path):
    """Real frames of regulars and strangers, and then other real cars with a regular's plate pasted on."""
    with tempfile.TemporaryDirectory() as data:
        gatepost(data, "registry", "import", garage / "registry.csv")
        for camera in sorted({row["camera"] for row in rows(garage / "frames.csv")}):
            gate = camera.split("-")[0]
            gatepost(data, "site", "set", "gate", gate, "shadow=false")
            gatepost(data, "site", "set", "camera", camera, f"gate={gate}")
        replies, passages = verdicts(data, "replay", garage / "frames.csv"), defaultdict(list)
    for row, reply in zip(rows(garage / "expected.csv"), replies, strict=True):
        passages[row["case"], row["passage"]].append(reply)
    report((case, each) for (case, _), each in passages.items())


def without_permit(pixels, seen):
    (x0, y0, x1, y1), mask = Box(*seen["permit"]["box"]).grown(0.15, 0.15).rounded(), np.zeros(pixels.shape[:2], "u1")
    mask[y0:y1, x0:x1] = 1
    return cv2.inpaint(pixels, mask, 3, cv2.INPAINT_TELEA)


def cloned(pixels, seen, other, other_seen):
    clone, (x0, y0, x1, y1) = other.copy(), other_seen["plate"]["box"]
    clone[y0:y1, x0:x1] = crop(pixels, Box(*seen["plate"]["box"]), (x1 - x0, y1 - y0))
    return clone


@app.command()
def night(site: Path, seed: int = 1):
    """Each valid car comes twice in colour and once without. Then it lacks its permit, and is cloned."""
    rng = random.Random(seed)
    files = [site / "frames" / row["file"] for row in rows(site / "expected.csv") if row["case"] == "valid"]
    with tempfile.TemporaryDirectory() as data:
        for artwork in sorted((site / "permits").iterdir()):
            gatepost(data, "permit", "add", artwork.stem, artwork)
        gatepost(data, "registry", "import", site / "registry.csv")
        gatepost(data, "train", "mmr", site / "make_model")
        checked = zip(map(read_picture, files), verdicts(data, "check", *files), strict=True)
        cars = [(pixels, seen) for pixels, seen in checked if seen["permit"] and seen["plate"]]
        arrivals = [(case, pixels) for case in ("by day", "by day", "at night") for pixels, _ in cars]
        arrivals += [("at night, without the permit", without_permit(*car)) for car in cars]
        arrivals += [
            ("at night, cloned", cloned(*car, *rng.choice([each for each in cars if each is not car]))) for car in cars
        ]
        lines = ["file,camera,time"]
        for at, (case, photo) in enumerate(arrivals):
            pixels = another_visit(photo, rng)[0]
            Path(data, f"{at}.jpg").write_bytes(
                encoded(pixels if case == "by day" else in_infrared(pixels, rng), "JPEG")
            )
            lines.append(f"{at}.jpg,north,{datetime.fromisoformat('2027-03-01') + at * timedelta(minutes=5):%FT%T}")
        Path(data, "frames.csv").write_text("\n".join(lines))
        replies = verdicts(data, "replay", Path(data, "frames.csv"))
    report((case, [reply]) for (case, _), reply in zip(arrivals, replies, strict=True))


app()
