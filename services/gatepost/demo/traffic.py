"""Simulates a stream camera's day, with queues, tailgaters, parked cars and night frames."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from gatepost.demo.site import DESIGN, permit
from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, noise_source
from gatepost.synthesis.cars import BODIES, CANVAS
from gatepost.synthesis.scene import FRAME, PAINTS, Car, cut_out, empty_lane
from gatepost.vision.picture import Pixels

CASES = {"valid": 10, "no_permit": 1, "old_permit": 1, "cloned": 2, "near_miss": 2, "stranger": 2, "blocked": 1}
"""The relative frequency of each kind of arrival. Chosen by judgement."""
LETTERS = "ABCDEFGHJKLMNPRSTUVWXYZ"
DIGITS = "0123456789"
SECONDS_PER_FRAME = 0.4
"""The time between two frames of the simulated camera. Chosen by judgement."""


@dataclass(frozen=True)
class Arrival:
    """One simulated vehicle: what it is, how it is registered, and how it comes up to the gate."""

    case: str
    car: Car
    registration: dict[str, object] | None
    manner: str
    """One of alone, queueing (in view behind the one before), tailgating (in its spot a moment later) or parking."""
    light: str
    """One of day, dusk or infrared."""
    offset: float
    seed: int

    @cached_property
    def drawing(self) -> Image.Image:
        return cut_out(self.car, random.Random(self.seed))


def _plate(rng: random.Random) -> str:
    return "".join(rng.choice({"L": LETTERS, "9": DIGITS, " ": " "}[kind]) for kind in "LL99 LLL")


def arrivals(count: int, rng: random.Random) -> list[Arrival]:
    """Plans a number of random arrivals."""
    planned, light = [], "day"
    for _ in range(count):
        (case,), plate, body = rng.choices([*CASES], [*CASES.values()]), _plate(rng), rng.choice(BODIES)
        (manner,) = rng.choices(["alone", "queueing", "tailgating", "parking"], [10, 5, 4, 1])
        light = rng.choices(["day", "dusk", "infrared"], [7, 2, 1])[0] if manner == "alone" else light
        entry = {"plate": plate.replace(" ", ""), "make": body.make, "model": body.model, "permit": DESIGN}
        serial = "".join(rng.choices(DIGITS, k=3))
        car = Car(body, rng.choice(PAINTS), plate, [permit(serial)])
        changes = {
            "no_permit": replace(car, stickers=[]),
            "old_permit": replace(car, stickers=[permit(serial, (70, 190, 90))]),
            "cloned": replace(car, body=rng.choice([other for other in BODIES if other is not body])),
            "near_miss": replace(car, plate=plate[:-1] + rng.choice(LETTERS.replace(plate[-1], ""))),
        }
        registration: dict[str, object] | None = None if case == "stranger" else {**entry, "blocked": case == "blocked"}
        offset, seed = rng.uniform(-50, 60), rng.getrandbits(32)
        planned.append(Arrival(case, changes.get(case, car), registration, manner, light, offset, seed))
    return planned


def drawn_frame(
    lane: Pixels, cars: Sequence[tuple[Image.Image, float, float]], light: str, rng: random.Random
) -> Pixels:
    """Draws cars in a lane. Each is its drawing, its nearness and its offset from the middle, farthest first."""
    image = Image.fromarray(lane)
    for drawing, nearness, offset in cars:
        width = 540 * nearness
        height = width * CANVAS.height / CANVAS.width
        x0, y0, x1, y1 = Box.around(
            FRAME.centre[0] + offset, 260 + 395 * nearness - height / 2, width, height
        ).rounded()
        car = drawing.resize((x1 - x0, y1 - y0), Image.Resampling.BILINEAR)
        image.paste(car, (x0, y0), car)
    pixels = np.asarray(image.convert("L").convert("RGB") if light == "infrared" else image)
    gain, grain = {"day": (1.0, 3), "dusk": (0.5, 6), "infrared": (0.7, 9)}[light]
    return as_pixels(
        pixels * np.float32(gain) + noise_source(rng).integers(-grain, grain + 1, (*pixels.shape[:2], 1), np.int8)
    )


def timed_frames(planned: Sequence[Arrival], rng: random.Random) -> Iterator[tuple[float, Pixels, int | None]]:
    """Yields the seconds since the last frame, the frame, and the index of the arrival that is in front."""
    lane = empty_lane(rng)
    for index, arrival in enumerate(planned):
        following = planned[index + 1] if index + 1 < len(planned) else None
        behind = [(following.drawing, 0.55, 230.0)] if following and following.manner == "queueing" else []
        approach = {"tailgating": [0.95], "queueing": [0.7, 0.85]}.get(arrival.manner, [0.4, 0.55, 0.7, 0.85])
        steps = [(SECONDS_PER_FRAME, nearness) for nearness in [*approach, 1, 1, 1, 1]]
        steps += [(2.0, 1.0)] * 20 * (arrival.manner == "parking") + [(SECONDS_PER_FRAME, 1.2)]
        for seconds, nearness in steps:
            cars = [*(behind if nearness >= 1 else ()), (arrival.drawing, nearness, arrival.offset * nearness)]
            yield seconds, drawn_frame(lane, cars, arrival.light, rng), index
        del arrival.__dict__["drawing"]  # Or a long run would keep them all.
        if following is None or following.manner in {"alone", "parking"}:
            for seconds in (SECONDS_PER_FRAME, rng.uniform(3, 20)):
                yield seconds, drawn_frame(lane, [], arrival.light, rng), None
