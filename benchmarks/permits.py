"""Eight other permit designs, composited on real windshields: python benchmarks/permits.py STICKER_SET [--photo]

Neither the designs nor this compositor are those that the verifier or a site's head learns from.
"""

import asyncio
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
import typer
from PIL import Image, ImageDraw, ImageFont

from gatepost.bootstrap.wiring import open_head_trainer
from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Model
from gatepost.platform.settings import load_settings
from gatepost.storage.examples import stored_heads
from gatepost.synthesis.camera import compressed
from gatepost.training.sticker.site_frames import sticker_photos
from gatepost.vision.heads import Head
from gatepost.vision.picture import crop, no_larger_than, read_picture
from gatepost.vision.stickers import find_stickers

ARRIVALS = 50
"""How many arrivals each design gets. Chosen by judgement."""
SIDE = 400
"""The longer side of the artwork, in pixels. Chosen by judgement."""
WIDTHS = (6, 8, 10, 12, 14)
"""The widths to which a permit is shrunk, in pixels. Chosen by judgement."""
# Its outline, its paper this year and last, its ink, and its lines with their heights. # is the serial number.
DESIGNS = {
    "green disc": ("disc", "#1e9e50", "#e06a10", "white", [("R", 190), ("#", 70)]),
    "white tag": ("wide", "white", "#9fd0ff", "#b01020", [("VISITOR", 70), ("#", 120)]),
    "red square": ("square", "#cc2222", "#2255cc", "white", [("LOT", 130), ("#", 110)]),
    "blue oval": ("oval", "#2050b0", "#1e8e50", "#ffe060", [("#", 130)]),
    "orange triangle": ("triangle", "#ff8c1a", "#b070e0", "black", [(" ", 120), ("P", 130), ("#", 70)]),
    "purple hexagon": ("hexagon", "#7030a0", "#208080", "white", [("2027", 100), ("#", 80)]),
    "yellow label": ("wide", "#ffe030", "white", "black", [("#", 170)]),
    "teal card": ("tall", "#20b0b0", "#f080a0", "#102040", [("C", 200), ("PARK", 60), ("#", 70)]),
}


def artwork(name, serial, old=False):
    shape, *papers, ink, lines = DESIGNS[name]
    width, height = {"wide": (SIDE, 250), "oval": (SIDE, 260), "tall": (290, SIDE)}.get(shape, (SIDE, SIDE))
    image = Image.new("RGBA", (width, height))
    pen, style = ImageDraw.Draw(image), {"fill": papers[old], "outline": ink, "width": 10}
    if shape in {"disc", "oval"}:
        pen.ellipse((0, 0, width - 1, height - 1), **style)
    elif shape == "triangle":
        pen.polygon([(width / 2, 0), (width, height), (0, height)], **style)
    elif shape == "hexagon":
        pen.regular_polygon((SIDE / 2, SIDE / 2, SIDE / 2), 6, **style)
    else:
        pen.rounded_rectangle((0, 0, width - 1, height - 1), 30, **style)
    top = (height - sum(size for _, size in lines)) / 2
    for text, size in lines:
        font = ImageFont.load_default(size * 0.95)
        pen.text((width / 2, top + size / 2), text.replace("#", str(serial)), ink, font, "mm", stroke_width=size / 40)
        top += size
    return np.asarray(image)


def pasted(pixels, art, centre, width, rng):
    """Pastes artwork into a photo with perspective, blur and the dimming of glass."""
    height, lean = width * art.shape[0] / art.shape[1] * rng.uniform(0.7, 0.95), rng.uniform(-0.25, 0.25)
    corners = np.array([(x + lean * y, y + rng.gauss(0, 0.04)) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
    small = cv2.resize(art, (round(1.6 * width), round(1.6 * height)), interpolation=cv2.INTER_AREA)
    flat = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * np.float32(small.shape[1::-1])
    pose = cv2.getPerspectiveTransform(flat, np.float32(corners * (width / 2, height / 2) + centre))
    layer = cv2.GaussianBlur(cv2.warpPerspective(small, pose, pixels.shape[1::-1]), (0, 0), rng.uniform(0.3, 0.7))
    cover = layer[..., 3:] * np.float32(rng.uniform(0.6, 0.9) / 255)
    return compressed(np.uint8(pixels * (1 - cover) + layer[..., :3] * rng.uniform(0.7, 0.95) * cover), 85)


def arrival(photo, art, rng):
    """Returns a photo with the artwork on a free part of the glass, the windshield's box and the permit's width."""
    pixels, glass = read_picture(photo.path), photo.named("windshield")[0].box
    width = glass.width * rng.uniform(0.065, 0.09)
    for _ in range(50):
        y = rng.uniform(0.25, 0.75)
        x = 0.5 + rng.choice([-1, 1]) * rng.uniform(0.1, 0.26 + 0.17 * y)
        centre = glass.part(Box(x, y, x, y)).centre
        if not any(Box.around(*centre, width, width).intersection(each.box).area for each in photo.named("sticker")):
            break
    return (pixels if art is None else pasted(pixels, art, centre, width, rng)), glass, width


def phone_photo(photo, art, rng):
    """Returns a close-up of the artwork on a windshield, as a manager might take it."""
    glass, x = photo.named("windshield")[0].box, rng.uniform(0, 0.6)
    near = crop(read_picture(photo.path), glass.part(Box(x, 0.1, x + 0.4, 1.1)), (1600, 1200))
    return pasted(near, art, (rng.uniform(650, 950), rng.uniform(500, 700)), rng.uniform(250, 600), rng)


async def run_site(names, photos, from_photo, found, rng):
    """Teaches a new site these designs, and counts in `found` which arrivals pass."""
    with tempfile.TemporaryDirectory() as folder:
        async with open_head_trainer(load_settings(Path(folder))) as trainer:
            for name in names:
                art = artwork(name, 1234)
                if from_photo:
                    art = cv2.cvtColor(phone_photo(rng.choice(photos), art, rng), cv2.COLOR_RGB2RGBA)
                await trainer.add_permit(name, [art])
            with trainer.database.transaction() as transaction:
                head = Head.from_bytes(stored_heads(transaction)[Model.STICKER_VERIFIER].data)

            async def passes(name, pixels, glass):
                _, permits = await find_stickers(trainer.runtime, pixels, glass, head, [])
                return any(each.design == name for each in permits)

            for name in names * ARRIVALS:
                serial, other = rng.randint(1000, 9999), rng.choice([each for each in DESIGNS if each != name])
                wrong = {"old": artwork(name, serial, old=True), "other": artwork(other, serial), "none": None}
                case = rng.choice(list(wrong))
                passed = await passes(name, *arrival(rng.choice(photos), wrong[case], rng)[:2])
                for group in (f"wrong: {case}", *[f"wrong: {case}: {name}"] * passed):
                    found[group][passed] += 1
                pixels, glass, width = arrival(rng.choice(photos), artwork(name, serial), rng)
                passed = await passes(name, pixels, glass)
                for group in (f"valid: {name}", "valid: all"):
                    found[group][passed] += 1
                scale = (wanted := rng.choice(WIDTHS)) / width
                far = compressed(no_larger_than(pixels, round(scale * max(pixels.shape))), 85)
                found[f"shrunk to {wanted} px"][await passes(name, far, glass.scaled(min(scale, 1)))] += 1


def main(stickers: Path, photo: bool = typer.Option(False, help="Teach from a composited phone photo.")):
    photos = [each for each in sticker_photos(stickers) if each.named("windshield")]
    found, rng, names = defaultdict(Counter), random.Random(1), list(DESIGNS)
    for at in range(0, len(names), 2):
        asyncio.run(run_site(names[at : at + 2], photos, photo, found, rng))
    for group, counts in sorted(found.items()):
        print(f"{group:26} passed {counts[True]:3} of {counts.total()}")


if __name__ == "__main__":
    typer.run(main)
