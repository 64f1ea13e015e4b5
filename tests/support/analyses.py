"""Evidence, written briefly."""

import math
from itertools import product

from gatepost.domain.analysis import (
    Appearance,
    FrameAnalysis,
    MakeModel,
    Permit,
    PlateRead,
    Vehicle,
    Windshield,
)

BOX, NEAR, FAR = (10, 20, 110, 60), (200, 100, 700, 600), (400, 150, 600, 350)
RED, BLUE = "#a02020", "#2040a0"
EMPTY = FrameAnalysis()


def car(box=NEAR, colour=RED):
    return Vehicle(box=box, score=0.99, type="car", colour=colour)


def read(text, doubts=None, **changes):
    """`doubts` gives the probabilities at some positions."""
    options = [(doubts or {}).get(at, {each: 1}).items() for at, each in enumerate(text)]
    readings = {"".join(c for c, _ in each): 0.995 * math.prod(p for _, p in each) for each in product(*options)}
    return PlateRead.of(readings, BOX).model_copy(update=changes)


def appearance(**probabilities):
    named = ((*name.split("_"), score) for name, score in probabilities.items())
    return Appearance(candidates=[MakeModel(make=make, model=model, score=score) for make, model, score in named])


def analysis(plate="AB0123", permits=("staff",), **changes):
    fields = {
        "vehicle": car(),
        "width": 1000,
        "height": 750,
        "plate": read(plate) if isinstance(plate, str) else plate,
        "windshield": Windshield(box=BOX),
        "permits": [Permit(design=design, score=0.97, box=BOX) for design in permits],
        "appearance": appearance(Audi_A4=0.95),
    }
    return FrameAnalysis(**fields | changes)
