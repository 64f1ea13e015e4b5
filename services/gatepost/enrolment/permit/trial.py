"""Tries a fitted head on simulated arrivals that it has not learned from, before it may go live."""

import random
from collections import Counter
from dataclasses import dataclass

import numpy as np

from gatepost.domain.editions import Edition
from gatepost.domain.geometry import Box
from gatepost.enrolment.permit.artwork import renumbered
from gatepost.enrolment.permit.head import other_stickers
from gatepost.enrolment.permit.inks import recoloured
from gatepost.enrolment.permit.views import on_glass
from gatepost.inference.runtime import Runner
from gatepost.platform.progress import track
from gatepost.synthesis.camera import compressed
from gatepost.synthesis.cars import BODIES
from gatepost.synthesis.scene import PAINTS, Car, arrival
from gatepost.synthesis.stickers import stick
from gatepost.vision.heads import Head
from gatepost.vision.picture import Pixels, crop
from gatepost.vision.stickers import SURE_PERMIT, find_stickers, paper_colours

ARRIVALS = 50
"""The number of simulated arrivals of each kind. Chosen by judgement."""
WINDSHIELDS = 5
"""The number of drawn windshields that they share. Chosen by judgement."""
PERMIT_SIDES = (0.07, 0.09)
"""The range of the side of a square as large as the permit, as a share of the windshield's width. As at a gate."""
JPEG_QUALITY = 85
"""The quality of a simulated camera's JPEG. Chosen by judgement."""
MIN_VERIFIED = 0.8
"""The share of its own arrivals that an edition must pass. Good pictures reach 0.9 or more."""
MAX_WRONG_COLOUR = 0.3
"""The share of arrivals in other colours that may pass. Some are near misses, so good pictures reach 0.15."""
MAX_OTHER_STICKERS = 0.01
"""The share of other stickers that may pass. Good pictures stay under 0.003."""


@dataclass(frozen=True)
class Trial:
    """How an edition did in simulation. Each figure is a share from 0 to 1."""

    verified: float
    wrong_colour: float
    """The share of its copies in other colours that passed as it."""
    other_stickers: float
    """The share of the shipped examples of other stickers that passed as it."""

    @property
    def fault(self) -> str | None:
        """Why the edition may not go live, if it may not."""
        if self.verified < MIN_VERIFIED:
            return f"it was recognised on only {self.verified:.0%} of simulated windshields"
        if self.wrong_colour > MAX_WRONG_COLOUR:
            return f"{self.wrong_colour:.0%} of its copies in other colours passed as it"
        if self.other_stickers > MAX_OTHER_STICKERS:
            return f"{self.other_stickers:.1%} of other stickers passed as it, so it is too plain"
        return None


def _windshields(rng: random.Random) -> list[tuple[Pixels, Box]]:
    """Bare windshields with their surroundings, each with the box of its glass."""
    cut = []
    for _ in range(WINDSHIELDS):
        scene = arrival(Car(rng.choice(BODIES), rng.choice(PAINTS), "AB12 CDE"), rng)
        window = Box(*scene.windshield.grown(0.1, 0.3).rounded())
        glass = Box(*np.subtract(scene.windshield, window[:2] * 2).tolist())
        cut.append((crop(scene.pixels, window, (round(window.width), round(window.height))), glass))
    return cut


async def taken_for(runtime: Runner, head: Head, stickers: list[Pixels]) -> dict[Edition, float]:
    """The share of simulated arrivals with these stickers in which the gate's own code finds each edition."""
    rng, found = random.Random(1), Counter[Edition]()
    windshields = _windshields(rng)
    for at in track(range(ARRIVALS), "Trying the design"):
        (bare, glass), art = windshields[at % WINDSHIELDS], stickers[at % len(stickers)]
        x, y = 0.5 + rng.choice([-1, 1]) * rng.uniform(0.15, 0.3), rng.uniform(0.35, 0.7)
        width = glass.width * rng.uniform(*PERMIT_SIDES) * (art.shape[1] / art.shape[0]) ** 0.5
        stick(pixels := bare.copy(), renumbered(art, rng), glass.part(Box(x, y, x, y)).centre, width, rng)
        _, permits = await find_stickers(runtime, compressed(pixels, JPEG_QUALITY), glass, head, [])
        found.update({Edition(each.design, each.edition) for each in permits})
    return {edition: count / ARRIVALS for edition, count in found.items()}


async def try_out(runtime: Runner, head: Head, edition: Edition, pictures: list[Pixels]) -> Trial:
    """Tries an edition's pictures as they are, in other colours, and against other stickers."""
    rng = random.Random(1)
    own = await taken_for(runtime, head, pictures)
    wrong = await taken_for(runtime, head, [recoloured(rng.choice(pictures), rng) for _ in range(ARRIVALS)])
    colours = paper_colours(np.stack([on_glass(rng.choice(pictures), rng) for _ in range(ARRIVALS)]))
    others = head.probabilities(other_stickers(colours))[:, head.names.index(list(edition))] >= SURE_PERMIT
    return Trial(own.get(edition, 0), wrong.get(edition, 0), float(others.mean()))
