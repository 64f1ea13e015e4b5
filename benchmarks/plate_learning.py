"""What a site gains by learning its own plates: python benchmarks/plate_learning.py FOLDER

FOLDER has frames.csv (file, time) and expected.csv (passage, plate, case). The site retrains once, on its regulars'
passages of the earlier days, as if guards had corrected each read that was too poor to admit. Every fourth plate is
kept from it. The frames of the later days are then read with and without the new head. --blur SIGMA, in pixels,
stands for a worse camera.
"""

import asyncio
import csv
import hashlib
import time
from datetime import date
from pathlib import Path
from uuid import UUID

import cv2
import typer

from gatepost.domain.lane import Lane
from gatepost.domain.plate_keys import folded
from gatepost.domain.rules.plate_labels import PlateLabel
from gatepost.enrolment.plates.traffic import BAR, learn_plates, split
from gatepost.inference.local import LocalRuntime
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model, ModelUnavailable
from gatepost.vision.picture import read_picture
from gatepost.vision.pipeline import analyse
from gatepost.vision.reader_head import WithReaderHead, plate_crop

MODELS = (Model.VEHICLE_DETECTOR, Model.PART_DETECTOR, Model.PLATE_LOCATOR, Model.PLATE_READER)


class Cached(LocalRuntime):
    """Runs only the models that lead to a plate, and each only once on the same input."""

    def __init__(self):
        super().__init__({model: max((SHIPPED / model).glob("*/model.onnx")) for model in MODELS}, for_frames=True)
        self.outputs = {}

    async def run(self, model, images):
        if model not in MODELS:
            raise ModelUnavailable(model)
        if (key := (model, hashlib.sha256(images.tobytes()).digest())) not in self.outputs:
            self.outputs[key] = await super().run(model, images)
        return self.outputs[key]


def frames_in(folder, blur):
    tables = (csv.DictReader((folder / name).read_text().splitlines()) for name in ("frames.csv", "expected.csv"))
    rows = (frame | truth for frame, truth in zip(*tables, strict=True) if truth["case"] != "clone")
    return [
        row
        | {
            "blur": blur,
            "file": folder / row["file"],
            "day": date.fromisoformat(row["time"][:10]),
            "text": folded(row["plate"]),
        }
        for row in rows
    ]


async def read(runtime, frame):
    pixels = read_picture(frame["file"])
    if frame["blur"]:
        pixels = cv2.GaussianBlur(pixels, (0, 0), frame["blur"])
    return pixels, (await analyse(runtime, {}, pixels, Lane())).plate


async def traffic_of(runtime, frames):
    labels, crops = [], {}
    for passage, frame in {frame["passage"]: frame for frame in reversed(frames)}.items():
        pixels, plate = await read(runtime, frame)
        if crop := plate_crop(pixels, plate):
            key, probability = UUID(int=int(passage)), plate.candidates.get(frame["text"], 0)
            crops[key] = crop
            labels.append(PlateLabel(key, frame["text"], frame["day"], probability < BAR, probability))
    return labels, crops


async def shares(runtime, frames):
    right = wrong = 0
    for frame in frames:
        _, plate = await read(runtime, frame)
        candidates = plate.candidates if plate and not plate.cut else {}
        right += candidates.pop(frame["text"], 0) >= BAR
        wrong += max(candidates.values(), default=0) >= BAR
    return f"right {right / len(frames):.1%} ({right}), wrong {wrong / len(frames):.1%} ({wrong})"


async def measure(folder, earlier_days, blur):
    runtime, frames = Cached(), frames_in(folder, blur)
    last = sorted({frame["day"] for frame in frames})[earlier_days - 1]
    regulars = sorted({frame["text"] for frame in frames if frame["case"] == "regular"})
    taught = set(regulars) - set(regulars[::4])
    labels, crops = await traffic_of(
        runtime, [each for each in frames if each["day"] <= last and each["text"] in taught]
    )
    began = time.process_time()
    result = await learn_plates(runtime, "", None, labels, lambda _: crops)
    print(f"{result}\nThat took {time.process_time() - began:.1f} s of CPU.")
    seen, later = {label.text for label in split(labels)[0]}, [frame for frame in frames if frame["day"] > last]
    with_head = WithReaderHead(runtime, runtime.versions, result.head, runtime.versions[Model.PLATE_READER])
    for name, group in {
        "Seen plates": [frame for frame in later if frame["text"] in seen],
        "Unseen plates": [frame for frame in later if frame["text"] not in seen],
    }.items():
        print(f"{name}, {len(group)} frames: {await shares(runtime, group)} -> {await shares(with_head, group)}")


def main(folder: Path, earlier_days: int = 5, blur: float = 0):
    asyncio.run(measure(folder, earlier_days, blur))


if __name__ == "__main__":
    typer.run(main)
