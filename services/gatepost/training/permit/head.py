"""Learns a site's permit designs from their artwork alone."""

import random

import cv2
import numpy as np

from gatepost.decision.store.lessons import Lesson
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Floats, Model, Runtime
from gatepost.simulator.camera import as_pixels, clouds, degraded, relit
from gatepost.simulator.stickers import random_artwork, stick
from gatepost.training.data.augment import jittered
from gatepost.training.features import outputs_for
from gatepost.training.linear import fit_linear
from gatepost.training.permit.artwork import readings, recoloured, renumbered
from gatepost.vision.picture import Pixels, decode
from gatepost.vision.views import STICKER

OTHER_STICKERS = SHIPPED / Model.STICKER_VERIFIER / "other_stickers.npy"
"""The verifier's features of real stickers, drawn ones and the detector's mistakes: none is any site's permit."""
SERIALS, RIGHT, RECOLOURED, LOOK_ALIKE = 40, 600, 450, 100


def on_glass(art: Pixels, rng: random.Random) -> Pixels:
    """The verifier's view of the artwork on some windshield."""
    width = 16 * 2 ** rng.uniform(0, rng.choice([1, 1, 2])) * min(1.4, (art.shape[1] / art.shape[0]) ** 0.5)
    side = round(2.2 * width * max(1, art.shape[0] / art.shape[1]))
    shades = [
        rng.uniform(10, 255) * np.array([rng.uniform(0.75, 1), rng.uniform(0.9, 1), rng.uniform(0.75, 1)]) for _ in "ab"
    ]
    mix = np.clip(
        (clouds(rng, side, side, rng.choice([1, 2, 4, 12])) - 0.5) * rng.choice([0.3, 1, 6]) + rng.random(), 0, 1
    )
    glass = as_pixels(shades[0] + (shades[1] - shades[0]) * mix[..., None])
    if rng.random() < 0.3:  # A pillar or a wiper.
        start, end = (rng.randrange(side), 0), (rng.randrange(side), side)
        if rng.random() < 0.5:
            start, end = start[::-1], end[::-1]
        cv2.line(glass, start, end, (20, 20, 20), rng.randint(1, 6), cv2.LINE_AA)
    box = stick(glass, art, (side / 2, side / 2), width, rng)
    if rng.random() < 0.3:
        glass = relit(glass, rng, cast=0.04)
    return STICKER.cut(degraded(glass, rng, blur=0.7), jittered(box, rng, -0.08, 0.12))


def _same_colours(art: Pixels, rng: random.Random) -> Pixels:
    """Another design in this one's main colour, so that colour alone is never enough."""
    other, shown = random_artwork(rng).copy(), art[art[..., 3] > 127][:, :3]
    paper = np.median(other[other[..., 3] > 127][:, :3], 0)
    other[np.abs(other[..., :3] - paper).sum(2) < 40, :3] = np.median(shown, 0)
    return other


def examples_of(
    lessons: list[Lesson], rng: random.Random, right: int, wrong_colour: int, look_alike: int
) -> tuple[list[Pixels], list[Pixels], list[Pixels]]:
    """So many crops of each kind, from one design's pictures."""
    readable = (art for lesson in lessons for art in readings(decode(lesson.png, "RGBA")))
    arts = [renumbered(art, rng) for art in readable for _ in range(min(SERIALS, right))]
    return (
        [on_glass(rng.choice(arts), rng) for _ in range(right)],
        [on_glass(recoloured(rng.choice(arts), rng), rng) for _ in range(wrong_colour)],
        [on_glass(_same_colours(rng.choice(arts), rng), rng) for _ in range(look_alike)],
    )


async def fit_permit_head(runtime: Runtime, lessons: list[Lesson]) -> tuple[list[list[str]], Floats, Floats]:
    designs = sorted({lesson.name[0] for lesson in lessons})
    crops, classes, other = [], [], len(designs)
    for index, name in enumerate(designs):
        own = [lesson for lesson in lessons if lesson.name[0] == name]
        right, wrong_colour, look_alike = examples_of(own, random.Random(0), RIGHT, RECOLOURED, LOOK_ALIKE)
        crops += right + wrong_colour + look_alike
        classes += [index] * RIGHT + [other] * (RECOLOURED + LOOK_ALIKE)
    features = (await outputs_for(runtime, Model.STICKER_VERIFIER, crops, "Learning permit designs"))[:, 1:]
    others = np.load(OTHER_STICKERS).astype(np.float32)
    weights, biases = fit_linear(np.vstack([features, others]), np.array(classes + [other] * len(others)), 0.03)
    return [[name] for name in designs], weights, biases
