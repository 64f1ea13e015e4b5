"""Evidence, written briefly."""

from gatepost.domain.analysis import (
    Appearance,
    Character,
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


def read(text, doubts=None):
    """`doubts` gives the probabilities at some positions."""
    characters = [Character(probabilities=(doubts or {}).get(at, {each: 0.99})) for at, each in enumerate(text)]
    score = min(max(each.probabilities.values()) for each in characters)
    return PlateRead(text=text, score=score, box=BOX, characters=characters)


def appearance(**probabilities):
    named = ((*name.split("_"), score) for name, score in probabilities.items())
    return Appearance(candidates=[MakeModel(make=make, model=model, score=score) for make, model, score in named])


def analysis(plate="AB0123", permits=("staff",), **changes):
    fields = {
        "vehicle": car(),
        "width": 1000,
        "plate": read(plate) if isinstance(plate, str) else plate,
        "windshield": Windshield(box=BOX),
        "permits": [Permit(design=design, score=0.97, box=BOX) for design in permits],
        "appearance": appearance(Audi_A4=0.95),
    }
    return FrameAnalysis(**fields | changes)
