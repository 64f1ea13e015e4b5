"""Drawn permits, phone photos of them, and cars that show them."""

import json
import random

import cv2
import numpy as np
from PIL import Image

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import as_pixels, clouds
from gatepost.synthesis.cars import BODIES
from gatepost.synthesis.scene import PAINTS, Car, arrival
from gatepost.synthesis.stickers import artwork
from gatepost.vision.picture import encoded, resized
from support.servers import gatepost

GREEN, BLUE, WHITE, PALE_BLUE, RED = (70, 190, 90), (90, 150, 240), (250, 250, 250), (159, 208, 255), (176, 16, 32)


def tag(paper, serial="123"):
    lines = [("VISITOR", Box(0.14, 0.1, 0.86, 0.32), RED, None), (serial, Box(0.2, 0.46, 0.8, 0.86), RED, None)]
    return resized(artwork("square", paper, lines, None), (150, 96))


def phone_photo(art, tint=(1, 1, 1), roll=0):
    """A photo of a permit under reflections, with its box and that of another sticker beside it."""
    rng, other = random.Random(0), artwork("square", RED, [("SOS", Box(0.1, 0.3, 0.9, 0.7), WHITE, None)], None)
    photo, boxes = Image.fromarray(as_pixels(np.dstack([20 + 60 * clouds(rng, 600, 800, 9)] * 3))), []
    for sticker, width, place in ((art, 330, (190, 130)), (other, 150, (620, 330))):
        shown = Image.fromarray(sticker).resize((width, width * len(sticker) // sticker.shape[1]))
        photo.paste(shown := shown.rotate(roll, Image.Resampling.BILINEAR, expand=True), place, shown)
        boxes.append(Box(*place, *np.add(place, shown.size).tolist()))
    light = np.asarray(photo) * np.array(tint) * 0.8 + 35 * clouds(rng, 600, 800, 5)[..., None]
    grain = np.random.default_rng(0).normal(0, 2, light.shape)
    return as_pixels(cv2.GaussianBlur(light, (0, 0), 0.8) + grain), *boxes


def frame_with(plate, *stickers):
    """A JPEG of a car with this plate and these stickers. The car and its place are always the same."""
    return encoded(arrival(Car(BODIES[0], PAINTS[0], plate, stickers), random.Random(1)).pixels, "JPEG")


def designs_seen(data, folder, *arts):
    paths, rng = [folder / f"arrival{at}.jpg" for at in range(len(arts))], random.Random(1)
    for path, art in zip(paths, arts, strict=True):
        Image.fromarray(arrival(Car(BODIES[0], PAINTS[0], "AB12 CDE", [art]), rng).pixels).save(path, quality=90)
    verdicts = map(json.loads, gatepost("check", "--json", *paths, data=data).stdout.splitlines())
    return [verdict["permit"] and verdict["permit"]["design"] for verdict in verdicts]
