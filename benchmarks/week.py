"""A site that starts knowing no make or model, over a simulated week: python benchmarks/week.py SITE_SET

Each car is one real photo. Every visit moves, relights and degrades it, so real weeks will vary more than this one.
A clone is another of the cars, with the victim's plate pasted on.
"""

import asyncio
import csv
import json
import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import numpy as np
import typer

from gatepost.application.passages import decide
from gatepost.application.pictures import store_evidence
from gatepost.application.registry import apply_import
from gatepost.application.site_settings import change_setting
from gatepost.bootstrap.wiring import open_embedded, open_head_trainer
from gatepost.domain.geometry import Box
from gatepost.domain.messages import DecideRequest, EvidenceImage
from gatepost.domain.rules.site import Camera
from gatepost.platform.settings import load_settings
from gatepost.synthesis.visits import another_visit
from gatepost.vision.make_model import sample_of
from gatepost.vision.picture import crop, read_picture

CAMERA = "gate"
DAILY_SHARE = 0.8
"""The share of the cars that come on any one day. Chosen by judgement."""


@dataclass
class Car:
    """A registered car: its photo, where its plate is, its registration and its true make and model."""

    pixels: np.ndarray
    plate_box: Box
    entry: dict
    model: tuple


def cloned(victim, other):
    """Returns the other car's photo with the victim's plate pasted on."""
    pixels, (x0, y0, x1, y1) = other.pixels.copy(), other.plate_box.rounded()
    pixels[y0:y1, x0:x1] = crop(victim.pixels, victim.plate_box, (x1 - x0, y1 - y0))
    return pixels


async def fleet(analyser, site_set, count):
    """Picks the site's cars from the photo set. Every second registration names no make."""
    cars = []
    for row in csv.DictReader((site_set / "expected.csv").read_text().splitlines()):
        if row["case"] == "valid" and len(cars) < count:
            pixels = read_picture(site_set / "frames" / row["file"])
            if plate := (await analyser.analyse(pixels)).plate:
                named = {"make": row["make"], "model": row["model"]} if len(cars) % 2 else {}
                entry = {"plate": row["plate"], "make": None, "model": None} | named
                cars.append(Car(pixels, Box(*plate.box), entry, (row["make"], row["model"])))
    return cars


async def simulate(settings, site_set, count, rounds, rng):
    now, figures = datetime(2027, 3, 1, 6, tzinfo=UTC), Counter()
    async with open_embedded(settings) as (analyser, decisions), open_head_trainer(settings) as trainer:
        site, cars = decisions.site, await fleet(analyser, site_set, count)
        site.clock = lambda: now
        change_setting(site, Camera, CAMERA, {}, "week")
        apply_import(site, [car.entry for car in cars], replace=True, by="week")

        async def arrive(photo, *groups):
            nonlocal now
            now += timedelta(minutes=2.5)
            analysis = await analyser.analyse(pixels := another_visit(photo, rng)[0], CAMERA)
            response = decide(site, DecideRequest(camera=CAMERA, analysis=analysis, digest=uuid4().hex))
            if response.wants_sample:
                store_evidence(site, EvidenceImage(response.decision.id, b"-", front=sample_of(pixels, analysis)))
            by_appearance = {"make_model_mismatch", "unlike_earlier_passages"}.intersection(response.decision.reasons)
            for group in groups:
                figures[group] += 1
                figures[f"{group}, held"] += response.decision.outcome != "allow"
                figures[f"{group}, held for their looks"] += bool(by_appearance)

        async def clone_of(car, *groups):
            other = rng.choice([each for each in cars if each is not car])
            await arrive(cloned(car, other), *groups, *["clones of the same model"] * (other.model == car.model))

        for day in range(7):
            for car in rng.sample(cars, round(DAILY_SHARE * len(cars))):
                await arrive(car.pixels, "honest during the week")
                if day >= 2 and rng.random() < 0.05:
                    await clone_of(car, "clones during the week")
            now = now.replace(hour=6) + timedelta(days=1)
            await trainer.learn_from_traffic()
        for car in cars * rounds:
            await arrive(car.pixels, "honest")
            await clone_of(car, "clones", "clones, make named" if car.entry["make"] else "clones, plate alone")
    return dict(sorted(figures.items()))


def main(site: Path, cars: int = 60, rounds: int = 3, seed: int = 1):
    with tempfile.TemporaryDirectory() as folder:
        figures = asyncio.run(simulate(load_settings(Path(folder)), site, cars, rounds, random.Random(seed)))
    print(json.dumps(figures, indent=1))


typer.run(main)
