"""Windshields to learn from: real stickers kept, painted out or moved, drawn ones added, and changing glass."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gatepost.geometry import Box
from gatepost.simulator.camera import as_pixels, clouds
from gatepost.simulator.stickers import random_artwork, stick
from gatepost.training.data.augment import Framing, jittered, restyled
from gatepost.training.data.labelled import Label, Photo
from gatepost.vision.picture import Pixels, bounds, crop, read_picture
from gatepost.vision.views import WINDSHIELD

STORED_WIDTH = 620
MARGIN = 0.25, 0.6
VISIBLE_CHANGE = 35


@dataclass(frozen=True)
class Windshield:
    """A windshield with its surroundings. All places are in these pixels."""

    pixels: Pixels
    bare: Pixels
    """With every sticker painted out."""
    box: Box
    outline: np.ndarray
    stickers: list[Label]


def windshields_in(photos: Iterable[Photo]) -> list[Windshield]:
    return [_cut_out(photo, glass) for photo in photos for glass in photo.named("windshield")]


def _cut_out(photo: Photo, glass: Label) -> Windshield:
    window = glass.box.grown(*MARGIN)
    width = round(min(STORED_WIDTH, window.width))
    framing = Framing(window, (width, round(window.height * width / window.width)))
    pixels = framing.cut(read_picture(photo.path))
    stickers = [replace(each, box=framing.box(each.box)) for each in photo.named("sticker") if window.holds(each.box)]
    holes = np.zeros(pixels.shape[:2], np.uint8)
    for sticker in stickers:
        x0, y0, x1, y1 = sticker.box.grown(0.12, 0.12).rounded()
        cv2.rectangle(holes, (x0 - 1, y0 - 1), (x1, y1), 255, -1)
    bare = np.asarray(cv2.inpaint(pixels, holes, 3, cv2.INPAINT_TELEA), np.uint8)
    left, top, right, bottom = glass.box
    outline = np.array(glass.outline or (left, top, right, top, right, bottom, left, bottom)).reshape(-1, 2)
    return Windshield(pixels, bare, framing.box(glass.box), framing.points(outline), stickers)


class StickerSamples:
    def __init__(self, windshields: list[Windshield], reflections: list[Pixels]) -> None:
        self._windshields, self._reflections = windshields, reflections
        self._patches = [
            (_patch(each.pixels, sticker.box), sticker.box.width / each.box.width)
            for each in windshields
            for sticker in each.stickers
            if not sticker.doubtful and min(sticker.box.width, sticker.box.height) >= 9
        ]

    def draw(self, rng: random.Random) -> tuple[Pixels, list[Label]]:
        shield = rng.choice(self._windshields)
        painted_out = rng.random() < 0.3
        pixels, labels = (shield.bare.copy(), []) if painted_out else (shield.pixels.copy(), list(shield.stickers))
        glass = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [shield.outline.round().astype(np.int32)], 255)
        if rng.random() < 0.3:
            self._reflect(pixels, glass, rng, rng.uniform(0.1, 0.45))
        for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
            self._add_sticker(pixels, shield, labels, rng)
        for _ in range(rng.choice([0, 1, 2])):
            self._add_neighbours_sticker(pixels, shield, rng)
        if rng.random() < 0.5:
            self._reflect(pixels, glass, rng, rng.uniform(0.05, 0.45))
        window = jittered(WINDSHIELD.window(shield.box), rng, -0.07, 0.1)
        if window.height > window.width / 2.4 and rng.random() < 0.6:  # Or a bus's stickers are always squashed.
            spare = window.height - window.width / rng.uniform(2.4, 3.2)
            top = window.y0 + spare * rng.choice([0, 1, rng.random()])
            window = window._replace(y0=top, y1=top + window.height - spare)
        framing = Framing(window, WINDSHIELD.size, rng.random() < 0.5, rng.gauss(0, 2))
        return restyled(framing.cut(pixels), rng, blur=1.3), _framed(labels, framing)

    def _add_sticker(self, pixels: Pixels, shield: Windshield, labels: list[Label], rng: random.Random) -> None:
        art, width = random_artwork(rng), rng.uniform(0.04, 0.11) * shield.box.width
        if self._patches and rng.random() < 0.4:
            art, share = rng.choice(self._patches)
            width = min(0.13, max(0.04, share * rng.uniform(0.8, 1.3))) * shield.box.width
        for _ in range(10):
            x, y = rng.uniform(shield.box.x0, shield.box.x1), rng.uniform(shield.box.y0, shield.box.y1)
            place = Box.around(x, y, width, width * art.shape[0] / art.shape[1])
            on_glass = cv2.pointPolygonTest(shield.outline.astype(np.float32), (x, y), True) > place.height * 0.45
            free = not any(place.within(label.box).area for label in labels)
            if on_glass and free and bounds(pixels).holds(place):
                before = crop(pixels, place, (12, 12))
                box = stick(pixels, art, (x, y), width, rng)
                change = cv2.absdiff(before, crop(pixels, place, (12, 12))).max(-1)
                labels.append(Label("sticker", box, doubtful=bool(np.percentile(change, 75) < VISIBLE_CHANGE)))
                return

    def _add_neighbours_sticker(self, pixels: Pixels, shield: Windshield, rng: random.Random) -> None:
        """The corners of a windshield's box show what is behind the vehicle, and a sticker there is not ours."""
        window, width = WINDSHIELD.window(shield.box), rng.uniform(0.04, 0.09) * shield.box.width
        outline = shield.outline.astype(np.float32)
        for _ in range(30):
            x, y = rng.uniform(window.x0, window.x1), rng.uniform(window.y0, window.centre[1])
            if cv2.pointPolygonTest(outline, (x, y), True) < -0.8 * width:
                if rng.random() < 0.6:
                    other = rng.choice(self._windshields)
                    height, whole_width = pixels.shape[:2]
                    behind = crop(other.bare, other.box.grown(-0.15, -0.1), (whole_width, height))
                    near = cv2.circle(
                        np.zeros((height, whole_width), np.uint8), (round(x), round(y)), round(2.5 * width), 1, -1
                    )
                    cv2.fillPoly(near, [outline.astype(np.int32)], 0)
                    cv2.polylines(near, [outline.astype(np.int32)], True, 0, round(0.8 * width))
                    pixels[near > 0] = behind[near > 0]
                stick(pixels, random_artwork(rng), (x, y), width, rng)
                return

    def _reflect(self, pixels: Pixels, glass: np.ndarray, rng: random.Random, strength: float) -> None:
        """Haze, clouds, leaves against the sky, or the street, mirrored in the glass."""
        (height, width), kind = glass.shape, rng.choice(["haze", "clouds", "leaves", "street"])
        sky = np.array([rng.uniform(190, 255), rng.uniform(220, 255), rng.uniform(220, 255)], np.float32)
        light: np.ndarray = np.ones((height, width), np.float32)
        if kind == "clouds":
            light = clouds(rng, height, width, rng.randint(3, 12))
        elif kind == "leaves":
            field = clouds(rng, height, width, 5) + 0.5 * clouds(rng, height, width, rng.randint(40, 110))
            light = np.clip((field - rng.uniform(0.5, 1)) * 12, 0, 1)
        elif kind == "street":
            street = rng.choice(self._reflections)
            light = crop(street[..., 1], bounds(street), (width, height)).astype(np.float32) / 255
        cover = light * cv2.blur(glass, (5, 5)) * np.float32(strength / 255)
        pixels[:] = as_pixels(pixels + (sky - pixels) * cover[..., None])


def _patch(pixels: Pixels, box: Box) -> Pixels:
    """RGBA with faded edges, so that no seam gives it away."""
    window = box.grown(0.08, 0.08)
    size = 48, round(48 * window.height / window.width)
    alpha = cv2.blur(np.pad(np.full((size[1] - 4, size[0] - 4), 255, np.uint8), 2), (5, 5))
    return np.dstack([crop(pixels, window, size), alpha])


def _framed(labels: list[Label], framing: Framing) -> list[Label]:
    framed = []
    for label in labels:
        whole = framing.box(label.box)
        if (seen := whole.within(Box(0, 0, *framing.size))).area > 0:
            slight = seen.area < 0.6 * whole.area or min(seen.width, seen.height) < 5
            framed.append(Label(label.name, seen, label.doubtful or slight))
    return framed
