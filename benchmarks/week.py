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

from gatepost.bootstrap.wiring import open_embedded, open_head_trainer
from gatepost.domain.geometry import Box
from gatepost.domain.messages import DecideRequest, EvidenceImage
from gatepost.platform.settings import load_settings
from gatepost.storage.registrations import apply_import
from gatepost.storage.site_settings import ensure_camera
from gatepost.synthesis.visits import another_visit
from gatepost.vision.make_model import sample_of
from gatepost.vision.picture import crop, read_picture

CAMERA, COMES = "gate", 0.8


@dataclass
class Car:
    pixels: np.ndarray
    plate_box: Box
    entry: dict
    model: tuple


def cloned(victim, other):
    pixels, (x0, y0, x1, y1) = other.pixels.copy(), other.plate_box.rounded()
    pixels[y0:y1, x0:x1] = crop(victim.pixels, victim.plate_box, (x1 - x0, y1 - y0))
    return pixels


async def fleet(analyser, site, count):
    """Every second registration names no make."""
    cars = []
    for row in csv.DictReader((site / "expected.csv").read_text().splitlines()):
        if row["case"] == "valid" and len(cars) < count:
            pixels = read_picture(site / "frames" / row["file"])
            if plate := (await analyser.analyse(pixels)).plate:
                named = {"make": row["make"], "model": row["model"]} if len(cars) % 2 else {}
                entry = {"plate": row["plate"], "make": None, "model": None} | named
                cars.append(Car(pixels, Box(*plate.box), entry, (row["make"], row["model"])))
    return cars


async def simulate(settings, site, count, rounds, rng):
    now, figures = datetime(2027, 3, 1, 6, tzinfo=UTC), Counter()
    async with open_embedded(settings) as (analyser, decisions), open_head_trainer(settings) as trainer:
        service, cars = decisions.service, await fleet(analyser, site, count)
        service.clock = lambda: now
        with service.database.transaction() as session:
            ensure_camera(session, CAMERA, "week")
            apply_import(session, [car.entry for car in cars], replace=True)

        async def arrive(photo, *groups):
            nonlocal now
            now += timedelta(minutes=2.5)
            analysis = await analyser.analyse(pixels := another_visit(photo, rng)[0], CAMERA)
            response = service.decide(DecideRequest(camera=CAMERA, analysis=analysis, digest=uuid4().hex))
            if response.wants_sample:
                service.store_evidence(EvidenceImage(response.decision.id, b"-", front=sample_of(pixels, analysis)))
            by_appearance = {"make_model_mismatch", "unlike_earlier_passages"}.intersection(response.decision.reasons)
            for group in groups:
                figures[group] += 1
                figures[f"{group}, held"] += response.decision.outcome != "allow"
                figures[f"{group}, held for their looks"] += bool(by_appearance)

        async def clone_of(car, *groups):
            other = rng.choice([each for each in cars if each is not car])
            await arrive(cloned(car, other), *groups, *["clones of the same model"] * (other.model == car.model))

        for day in range(7):
            for car in rng.sample(cars, round(COMES * len(cars))):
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
