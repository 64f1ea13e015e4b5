"""Learns a site's permit designs from their artwork, and from the stickers that guards have named."""

import random
from dataclasses import dataclass

import numpy as np

from gatepost.domain.examples import Example
from gatepost.domain.names import name_key
from gatepost.enrolment.features import outputs_for
from gatepost.enrolment.linear import fit_linear
from gatepost.enrolment.permit.artwork import readings, recoloured, renumbered
from gatepost.enrolment.permit.views import on_glass
from gatepost.inference.repository import SHIPPED
from gatepost.inference.runtime import Floats, Model, Runner
from gatepost.synthesis.camera import degraded, relit
from gatepost.synthesis.jitter import jittered
from gatepost.synthesis.stickers import random_artwork
from gatepost.vision.heads import Head
from gatepost.vision.picture import Pixels, bounds, crop, decode
from gatepost.vision.views import STICKER

OTHER_STICKERS = SHIPPED / Model.STICKER_VERIFIER / "other_stickers.npy"
"""The verifier's features of real stickers, drawn ones and the detector's mistakes: none is any site's permit."""
SERIALS = 40
"""The number of serial numbers that are drawn for each picture. Chosen by judgement."""
RIGHT_VIEWS = 600
"""The number of simulated crops of a design itself. Chosen by judgement."""
RECOLOURED_VIEWS = 500
"""The number of simulated crops of it in wrong colours. Chosen by judgement."""
LOOK_ALIKE_VIEWS = 200
"""The number of simulated crops of other designs in its colour. Chosen by judgement."""
INVERSE_PENALTY = 0.3
"""The logistic regression's C: the larger, the less it is regularised. Chosen by judgement."""
BLURRED_SHARE = 0.15
"""The share of a design's least typical crops that are dropped. Chosen by judgement."""
MAX_SHARES = 4
"""The most pictures of a design among which those crops are divided. Further pictures add more. Chosen by judgement."""
ANSWER_COPIES = 12
"""The number of crops that are made from each sticker that a guard names. Chosen by judgement."""
MIN_RESEMBLANCE = 0.4
"""The cosine similarity to a design below which a guard's naming of a sticker is ignored. Chosen by judgement."""


@dataclass(frozen=True)
class PermitFit:
    """A fitted permit head, and how far it confuses the site's designs."""

    head: Head
    confusion: dict[tuple[str, str], float]
    """How much of the first design's probability goes to the second."""


def _same_colours(art: Pixels, rng: random.Random) -> Pixels:
    """Another design in this one's main colour, so that colour alone is never enough."""
    other, shown = random_artwork(rng).copy(), art[art[..., 3] > 127][:, :3]
    paper = np.median(other[other[..., 3] > 127][:, :3], 0)
    other[np.abs(other[..., :3] - paper).sum(2) < 40, :3] = np.median(shown, 0)
    return other


def pictures_of(examples: list[Example]) -> list[Pixels]:
    """The cut-outs to learn from, for these stored pictures."""
    return [art for example in examples for art in readings(decode(example.png, "RGBA"))]


def synthetic_views(
    pictures: list[Pixels], rng: random.Random, right: int, wrong_colour: int, look_alike: int
) -> tuple[list[Pixels], list[Pixels], list[Pixels]]:
    """Simulated crops from one design's pictures: of itself, of it in wrong colours, and of look-alikes."""
    arts = [renumbered(art, rng) for art in pictures for _ in range(min(SERIALS, right))]
    return (
        [on_glass(rng.choice(arts), rng) for _ in range(right)],
        [on_glass(recoloured(rng.choice(arts), rng), rng) for _ in range(wrong_colour)],
        [on_glass(_same_colours(rng.choice(arts), rng), rng) for _ in range(look_alike)],
    )


def _copies(answer: Example, rng: random.Random) -> list[Pixels]:
    seen = decode(answer.png)
    framed = (crop(seen, jittered(bounds(seen), rng, -0.07, 0), STICKER.size) for _ in range(ANSWER_COPIES - 1))
    return [seen, *(degraded(relit(each, rng, cast=0.03), rng, blur=0.8) for each in framed)]


async def _features(runtime: Runner, crops: list[Pixels], description: str) -> Floats:
    return (await outputs_for(runtime, Model.STICKER_VERIFIER, crops, description))[:, 1:]


async def _synthetic_features(runtime: Runner, art: Pixels, shares: int) -> tuple[Floats, Floats]:
    """The features of right crops and of wrong ones, from one of a design's pictures."""
    counts = (count // shares for count in (RIGHT_VIEWS, RECOLOURED_VIEWS, LOOK_ALIKE_VIEWS))
    right, wrong_colour, look_alike = synthetic_views([art], random.Random(0), *counts)
    features = await _features(runtime, right + wrong_colour + look_alike, "Learning permit designs")
    rights = features[: len(right)]
    # A view that is only a blur would teach the head to accept any blur, such as a far tax disc.
    typical = rights @ rights.mean(0)
    return rights[typical >= np.quantile(typical, BLURRED_SHARE)], features[len(right) :]


async def fit_permit_head(runtime: Runner, backbone: str, examples: list[Example], answers: list[Example]) -> PermitFit:
    """Fits the site's permit head.

    An answer is a real crop with the name of its design, or with no name if it is no permit.
    """
    designs, rights, wrongs = sorted({example.name[0] for example in examples}), [], []
    for name in designs:
        own = pictures_of([example for example in examples if example.name[0] == name])
        found = [await _synthetic_features(runtime, art, min(len(own), MAX_SHARES)) for art in own]
        rights.append(np.vstack([right for right, _ in found]))
        wrongs.append(np.vstack([wrong for _, wrong in found]))
    centres = np.stack([each.mean(0) / np.linalg.norm(each.mean(0)) for each in rights])
    # One design in other colours may well be the site's next design, and is then no example of what to refuse.
    usual = np.array([np.percentile(each @ centre, 20) for each, centre in zip(rights, centres, strict=True)])
    wrongs = [each[~np.delete(each @ centres.T > usual, at, 1).any(1)] for at, each in enumerate(wrongs)]
    keys = [name_key(name) for name in designs]
    for answer in answers:
        features = await _features(runtime, _copies(answer, random.Random(0)), "Learning from guards")
        if not answer.name:
            wrongs.append(features)
        elif (key := name_key(*answer.name)) in keys and features[0] @ centres[keys.index(key)] >= MIN_RESEMBLANCE:
            # A slip of the finger must not make a tax disc a permit.
            rights[keys.index(key)] = np.vstack([rights[keys.index(key)], features])
    groups = [*rights, np.vstack([*wrongs, np.load(OTHER_STICKERS)])]
    classes = np.repeat(np.arange(len(groups)), [len(each) for each in groups])
    head = Head(backbone, [[name] for name in designs], *fit_linear(np.vstack(groups), classes, INVERSE_PENALTY))
    shares = [head.probabilities(each).mean(0) for each in rights]
    pairs = ((one, other) for one in range(len(designs)) for other in range(len(designs)) if one != other)
    return PermitFit(head, {(designs[one], designs[other]): float(shares[one][other]) for one, other in pairs})
