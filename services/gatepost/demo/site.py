"""The demo's site: one permit design, four models of car, a registry, and who arrives."""

import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from gatepost.domain.geometry import Box
from gatepost.synthesis.cars import BODIES
from gatepost.synthesis.scene import PAINTS, Car, arrival
from gatepost.synthesis.stickers import BLACK, WHITE, artwork
from gatepost.vision.picture import Pixels

DESIGN = "resident"
PHOTOS_PER_MODEL = 6
"""How many photos of each model of car the site is taught. Chosen by judgement."""
HATCH, SALOON, RANGER, MINI = BODIES
RED, BLUE, SILVER, GRAPHITE, GREEN, IVORY, AMBER = PAINTS

REGISTRY = f"""\
plate,holder,make,model,permit,valid_until,status
KX21 MRT,Flat 1,{HATCH.make},{HATCH.model},{DESIGN},,active
LP68 WEH,Flat 2,{SALOON.make},{SALOON.model},{DESIGN},,active
RN19 CAV,Flat 3,{MINI.make},{MINI.model},{DESIGN},,active
HY64 TUF,Flat 4,{RANGER.make},{RANGER.model},{DESIGN},2020-12-31,active
"""


def permit(serial: str, paper: tuple[int, int, int] = (250, 200, 30)) -> Pixels:
    """Draws the demo's permit with a serial number."""
    lines = [
        ("RESIDENT", Box(0.08, 0.06, 0.92, 0.24), WHITE, (20, 60, 130)),
        (serial, Box(0.16, 0.36, 0.84, 0.68), BLACK, None),
    ]
    return artwork("shield", paper, lines, None)


@dataclass(frozen=True)
class Visit:
    """A car that comes to the demo's gate, and the case that it illustrates."""

    story: str
    car: Car


VISITS = [
    Visit("A resident", Car(HATCH, RED, "KX21 MRT", [permit("041")])),
    Visit("A missing permit", Car(SALOON, SILVER, "LP68 WEH")),
    Visit("A cloned plate", Car(RANGER, GRAPHITE, "RN19 CAV", [permit("117")])),
    Visit("A stranger", Car(MINI, GREEN, "WJ73 NXE")),
    Visit("An expired pass", Car(RANGER, BLUE, "HY64 TUF", [permit("208")])),
]


def write_site_files(folder: Path) -> tuple[Path, Path, Path]:
    """Writes what a manager would bring: the permit's artwork, photos of each model, and the registry."""
    art, photos, registry = folder / f"{DESIGN}.png", folder / "make_model", folder / "registry.csv"
    rng = random.Random(1000)
    for body in BODIES:
        (photos / body.make / body.model).mkdir(parents=True, exist_ok=True)
        for number, paint in enumerate(rng.sample(PAINTS, PHOTOS_PER_MODEL)):
            scene = arrival(Car(body, paint, "AB12 CDE"), rng, rng.uniform(0.8, 1))
            Image.fromarray(scene.pixels).save(photos / body.make / body.model / f"{number}.jpg", quality=90)
    Image.fromarray(permit("123")).save(art)
    registry.write_text(REGISTRY)
    return art, photos, registry
