"""Evidence, written briefly."""

from gatepost.sighting import Character, Looks, MakeModel, Permit, PlateRead, Sighting, Vehicle, Windshield

BOX, NEAR, FAR = (10, 20, 110, 60), (200, 100, 700, 600), (400, 150, 600, 350)
RED, BLUE = "#a02020", "#2040a0"
EMPTY = Sighting()


def car(box=NEAR, colour=RED):
    return Vehicle(box=box, score=0.99, type="car", colour=colour)


def read(text, doubts=None):
    """`doubts` gives the chances at some positions."""
    characters = [Character(chances=(doubts or {}).get(at, {each: 0.99})) for at, each in enumerate(text)]
    score = min(max(each.chances.values()) for each in characters)
    return PlateRead(text=text, score=score, box=BOX, characters=characters)


def looks(**chances):
    named = ((*name.split("_"), score) for name, score in chances.items())
    return Looks(candidates=[MakeModel(make=make, model=model, score=score) for make, model, score in named])


def sighting(plate="AB0123", permits=("staff",), **changes):
    fields = {
        "vehicle": car(),
        "width": 1000,
        "plate": read(plate) if isinstance(plate, str) else plate,
        "windshield": Windshield(box=BOX),
        "permits": [Permit(design=design, score=0.97, box=BOX) for design in permits],
        "looks": looks(Audi_A4=0.95),
    }
    return Sighting(**fields | changes)
