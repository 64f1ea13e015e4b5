"""A drawn car whose plate the shipped reader keeps misreading, whatever its weights."""

import asyncio
import random

import cv2

from gatepost.domain.plate_keys import folded
from gatepost.inference.local import LocalRuntime
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Model
from gatepost.synthesis.scene import arrival
from gatepost.vision.picture import decode, encoded
from gatepost.vision.plates import read_plate


def muddied(scene, spot):
    pixels, (x, y, across, down), plate = scene.pixels.copy(), spot, scene.plate
    centre = round(16 * (plate.x0 + x * plate.width)), round(16 * (plate.y0 + y * plate.height))
    axes = round(16 * across * plate.height), round(16 * down * plate.height)
    return cv2.ellipse(pixels, centre, axes, 0, 0, 360, (45, 38, 30), -1, cv2.LINE_AA, 4)


def misread_visits(car, count, seed=0):
    """JPEGs of the car with one spot of mud on its plate, and the one wrong text that they are all read as."""
    models = (Model.PLATE_LOCATOR, Model.PLATE_READER)
    runtime, rng = (
        LocalRuntime({each: max((SHIPPED / each).glob("*/model.onnx")) for each in models}),
        random.Random(seed),
    )
    scenes, truth = [arrival(car, rng) for _ in range(count)], folded(car.plate.replace(" ", ""))

    async def misread(scene, pixels):
        read = await read_plate(runtime, pixels, scene.plate)
        plainly = read and not read.cut and read.score > 0.6 and read.candidates.get(truth, 0) < 0.05
        return read.text if plainly and len(read.text) == len(truth) else None

    async def search():
        for attempt in range(3000):
            largest = 0.15 + attempt / 10_000  # The smallest spot that works is the most like real dirt.
            spot = (
                rng.uniform(0.2, 0.8),
                rng.uniform(0.25, 0.75),
                rng.uniform(0.06, largest),
                rng.uniform(0.06, largest),
            )
            if text := await misread(scenes[0], muddied(scenes[0], spot)):
                frames = [encoded(muddied(scene, spot), "JPEG") for scene in scenes]
                if {await misread(scene, decode(frame)) for scene, frame in zip(scenes, frames, strict=True)} == {text}:
                    return frames, text
        raise AssertionError("No spot of mud misleads this reader.")

    return asyncio.run(search())
