"""Permit designs, composited on real windshields: python benchmarks/permits.py STICKER_SET [options]

Neither the designs nor the compositor are those that the verifier or a site's head learns from.
"""

import asyncio
import random
import tempfile
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from permit_pictures import DESIGNS, arrival, artwork, bleached, hue_turned, phone_photo

from gatepost.application.permits import NETWORKS
from gatepost.bootstrap.wiring import open_head_trainer
from gatepost.domain.cut_outs import Correction, points_in
from gatepost.enrolment.permit.outlines import mask_of
from gatepost.enrolment.permit.photo import cut_out
from gatepost.inference.runtime import Model
from gatepost.platform.errors import UserError
from gatepost.platform.settings import load_settings
from gatepost.storage.examples import stored_heads
from gatepost.synthesis.camera import compressed
from gatepost.training.sticker.site_frames import sticker_photos
from gatepost.vision.heads import Head
from gatepost.vision.picture import no_larger_than, read_picture
from gatepost.vision.stickers import find_stickers

ARRIVALS = 25
"""How many arrivals of each kind a drawn design gets. Chosen by judgement."""
REAL_ARRIVALS = 200
"""How many a real design gets. Chosen by judgement."""
FADING = (0.25, 0.45)
"""The share of its ink that a faded permit has lost. Chosen by judgement."""
OTHER_HUES = (60, 90, 120, 180, 240, 270, 300)
"""The turns around the colour wheel that make a real design another colour, in degrees."""
WIDTHS = (6, 8, 10, 12, 14)
"""The widths to which a permit is shrunk, in pixels. Chosen by judgement."""
PASTED_SIDE = 150
"""The longer side of artwork before it is pasted, in pixels. It is several times its size in a frame."""


@asynccontextmanager
async def taught(picture):
    """Teaches a new site one design from an RGBA picture, as `permit add` does, and yields a judge of arrivals."""
    with tempfile.TemporaryDirectory() as folder:
        async with open_head_trainer(load_settings(Path(folder)), NETWORKS) as trainer:
            cut = await cut_out(trainer.runtime, picture, Correction())
            print((await trainer.add_permit("permit", [cut.rgba])).trial, end=" ")
            with trainer.database.transaction() as transaction:
                head = Head.from_bytes(stored_heads(transaction)[Model.STICKER_VERIFIER].data)

            async def passes(pixels, glass):
                return bool((await find_stickers(trainer.runtime, pixels, glass, head, []))[1])

            yield passes


async def measure(picture, draw, count, photos, rng):
    """Counts which arrivals pass. `draw` gives the artwork of each kind of arrival, or None for no permit."""
    found = defaultdict(Counter)
    async with taught(picture) as passes:
        for _ in range(count):
            for case, art in draw().items():
                small = art if art is None else no_larger_than(art, PASTED_SIDE)
                pixels, glass, width = arrival(rng.choice(photos), small, rng)
                found[case][await passes(pixels, glass)] += 1
                if case == "valid":
                    scale = (wanted := rng.choice(WIDTHS)) / width
                    far = compressed(no_larger_than(pixels, round(scale * max(pixels.shape))), 85)
                    found[f"at {wanted:02} px"][await passes(far, glass.scaled(min(scale, 1)))] += 1
    return found


def drawn_arrivals(name, rng):
    serial, other = rng.randint(1000, 9999), rng.choice([each for each in DESIGNS if each != name])
    art = artwork(name, serial)
    return {
        "valid": art,
        "faded": bleached(art, rng.uniform(*FADING)),
        "other colour": artwork(name, serial, old=True),
        "other or none": rng.choice([artwork(other, serial), None]),
    }


def real_arrivals(art, rng):
    return {
        "valid": art,
        "faded": bleached(art, rng.uniform(*FADING)),
        "other colour": hue_turned(art, rng.choice(OTHER_HUES)),
        "other or none": None,
    }


def in_words(found, cases=None):
    return ", ".join(f"{case} {found[case][True]}/{found[case].total()}" for case in cases or sorted(found))


def main(
    stickers: Path,
    streets: Annotated[Path | None, typer.Option(help="Teach from simulated photos that reflect these.")] = None,
    real: Annotated[Path | None, typer.Option(help="Teach from this real photo, in place of drawn designs.")] = None,
    outline: Annotated[str, typer.Option(help="The permit's true corners in it, for pasting only.")] = "",
    design: Annotated[list[str] | None, typer.Option(help="Only this drawn design.")] = None,
    seed: int = 1,
):
    photos, rng = [each for each in sticker_photos(stickers) if each.named("windshield")], random.Random(seed)
    if real:
        picture, corners = read_picture(real, "RGBA"), np.array(points_in(outline))
        x, y, width, height = cv2.boundingRect(corners)
        art = np.dstack([picture[..., :3], mask_of(corners, picture)])[y : y + height, x : x + width]
        art = no_larger_than(art, PASTED_SIDE)
        print(in_words(asyncio.run(measure(picture, partial(real_arrivals, art, rng), REAL_ARRIVALS, photos, rng))))
        return
    total = defaultdict(Counter)
    for name in design or DESIGNS:
        picture, rng = artwork(name, 1234), random.Random(f"{seed} {name}")
        if streets:
            picture = cv2.cvtColor(phone_photo(picture, sorted(streets.rglob("*.jpg")), rng)[0], cv2.COLOR_RGB2RGBA)
        print(f"{name:16}", end=" ")
        try:
            found = asyncio.run(measure(picture, partial(drawn_arrivals, name, rng), ARRIVALS, photos, rng))
        except UserError as error:
            print(f"refused: {error}", flush=True)
            continue
        print(in_words(found, drawn_arrivals(name, rng)), flush=True)
        for case, counts in found.items():
            total[case] += counts
    print("All that were learned:", in_words(total))


if __name__ == "__main__":
    typer.run(main)
