"""Windshields to learn from: real stickers kept, painted out or moved, drawn ones added, and changing glass."""

import random
from typing import Protocol

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.synthesis.camera import compressed
from gatepost.synthesis.jitter import jittered
from gatepost.synthesis.stickers import random_artwork, stick
from gatepost.training.datasets.augment import Framing, restyled
from gatepost.training.datasets.labelled import Label
from gatepost.training.sticker.clutter import hang_from_mirror, lock_wheel, mount_mirror, smudge
from gatepost.training.sticker.glass import reflect, see_through, weather
from gatepost.training.sticker.recipes import OURS, Recipe
from gatepost.training.sticker.windshields import WindshieldCrop
from gatepost.vision.picture import Pixels, bounds, crop, resized
from gatepost.vision.views import WINDSHIELD

VISIBLE_CHANGE = 35
"""The change, in levels of 255, below which a pasted sticker is too faint to count. Chosen by judgement."""
EDGE_SHARE = 0.8
"""The share of added stickers that keep to the edge of the glass, out of the driver's view. Chosen by judgement."""
CLUTTER = ((hang_from_mirror, 0.25), (mount_mirror, 0.2), (lock_wheel, 0.12))
"""Things in the cabin, and the share of windshields that show each. Chosen by judgement."""


class Samples(Protocol):
    """A source of random training images with their labelled stickers."""

    def draw(self, rng: random.Random) -> tuple[Pixels, list[Label]]: ...


class StickerSamples:
    """The shipped detector's training images, made from labelled windshields."""

    def __init__(self, windshields: list[WindshieldCrop], streets: list[Pixels], recipe: Recipe = OURS) -> None:
        self.windshields, self._streets, self._recipe = windshields, streets, recipe
        self._patches = [
            (_patch(each.pixels, sticker.box), sticker.box.width / each.box.width)
            for each in windshields
            for sticker in each.stickers
            if not sticker.doubtful and min(sticker.box.width, sticker.box.height) >= 9
        ]

    def draw(self, rng: random.Random) -> tuple[Pixels, list[Label]]:
        shield = rng.choice(self.windshields)
        painted_out = rng.random() < 0.35
        pixels, labels = (shield.bare.copy(), []) if painted_out else (shield.pixels.copy(), list(shield.stickers))
        glass = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [shield.outline.round().astype(np.int32)], 255)
        behind_stickers = glass.copy()
        for label in labels:
            cv2.rectangle(behind_stickers, label.box.rounded()[:2], label.box.rounded()[2:], 0, -1)
        if rng.random() < 0.4:
            see_through(pixels, behind_stickers, shield.box, self._streets, rng)
        for add, share in CLUTTER:
            if rng.random() < share:
                add(pixels, behind_stickers, shield.box, rng)
        if rng.random() < 0.3:
            side = rng.uniform(0.04, 0.1) * shield.box.width
            place = Box.around(*_near_edge(shield, side / 2, rng), side, side)
            if not any(place.grown(0.2, 0.2).intersection(label.box).area for label in labels):
                smudge(pixels, place)
        if rng.random() < 0.3:
            reflect(pixels, glass, self._streets, rng, rng.uniform(0.1, 0.45))
        for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
            self._add_sticker(pixels, glass, shield, labels, rng)
        for _ in range(rng.choice([0, 1, 2])):
            self._add_neighbours_sticker(pixels, shield, rng)
        if rng.random() < 0.5:
            reflect(pixels, glass, self._streets, rng, rng.uniform(0.05, 0.45))
        weather(pixels, glass, rng)
        framing = Framing(self._window(shield, rng), self._recipe.size, rng.random() < 0.5, rng.gauss(0, 2))
        image = framing.cut(pixels)
        if rng.random() < 0.25:  # A windshield that was further away.
            share = rng.uniform(0.55, 0.9)
            small = resized(image, (round(framing.size[0] * share), round(framing.size[1] * share)))
            image = resized(compressed(small, rng.randint(55, 90)), framing.size)
        return restyled(image, rng, blur=1.3), framed_labels(labels, framing)

    def _window(self, shield: WindshieldCrop, rng: random.Random) -> Box:
        if self._recipe.whole_frame:
            return jittered(bounds(shield.pixels), rng, -0.07, 0.03)
        window = jittered(WINDSHIELD.window(shield.box), rng, -0.07, 0.1)
        if window.height > window.width / 2.4 and rng.random() < 0.6:  # Or a bus's stickers are always squashed.
            spare = window.height - window.width / rng.uniform(2.4, 3.2)
            top = window.y0 + spare * rng.choice([0, 1, rng.random()])
            window = window._replace(y0=top, y1=top + window.height - spare)
        return window

    def _add_sticker(
        self, pixels: Pixels, glass: np.ndarray, shield: WindshieldCrop, labels: list[Label], rng: random.Random
    ) -> None:
        art, width = random_artwork(rng), rng.uniform(0.04, 0.11) * shield.box.width
        if self._patches and rng.random() < 0.5:
            art, share = rng.choice(self._patches)
            width = min(0.13, max(0.04, share * rng.uniform(0.8, 1.3))) * shield.box.width
        at_edge = rng.random() < EDGE_SHARE
        for _ in range(10):
            x, y = rng.uniform(shield.box.x0, shield.box.x1), rng.uniform(shield.box.y0, shield.box.y1)
            if at_edge:
                x, y = _near_edge(shield, width * rng.uniform(0.4, 1.5), rng)
            place = Box.around(x, y, width, width * art.shape[0] / art.shape[1])
            on_glass = cv2.pointPolygonTest(shield.outline.astype(np.float32), (x, y), True) > place.height * 0.25
            free = not any(place.intersection(label.box).area for label in labels)
            if on_glass and free and bounds(pixels).contains_centre(place):
                before, stuck = crop(pixels, place, (12, 12)), pixels.copy()
                box = stick(stuck, art, (x, y), width, rng)
                cv2.copyTo(stuck, glass, pixels)  # The pillars and the bonnet hide what reaches beyond the glass.
                change = cv2.absdiff(before, crop(pixels, place, (12, 12))).max(-1)
                labels.append(Label("sticker", box, doubtful=bool(np.percentile(change, 75) < VISIBLE_CHANGE)))
                return

    def _add_neighbours_sticker(self, pixels: Pixels, shield: WindshieldCrop, rng: random.Random) -> None:
        """Adds an unlabelled sticker outside the glass.

        The corners of a windshield's box show what is behind the vehicle, and a sticker there is not ours.
        """
        window, width = (
            WINDSHIELD.window(shield.box).intersection(bounds(pixels)),
            rng.uniform(0.04, 0.09) * shield.box.width,
        )
        outline = shield.outline.astype(np.float32)
        for _ in range(30):
            x, y = rng.uniform(window.x0, window.x1), rng.uniform(window.y0, window.centre[1])
            if cv2.pointPolygonTest(outline, (x, y), True) < -0.8 * width:
                if rng.random() < 0.6:
                    other = rng.choice(self.windshields)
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


def _near_edge(shield: WindshieldCrop, inset: float, rng: random.Random) -> tuple[float, float]:
    """A point so far inside the glass's outline, and as likely as not in one of its corners."""
    at = rng.randrange(len(shield.outline))
    start, end = shield.outline[at - 1], shield.outline[at]
    point = start + (end - start) * rng.choice([rng.random(), rng.uniform(0, 0.1), rng.uniform(0.9, 1)])
    inwards = (np.array(shield.box.centre) - point) / (shield.box.width, shield.box.height)
    x, y = point + inwards / max(1e-6, np.abs(inwards).max()) * inset
    return float(x), float(y)


def _patch(pixels: Pixels, box: Box) -> Pixels:
    """A real sticker cut out as RGBA, with faded edges so that no seam gives it away."""
    window = box.grown(0.08, 0.08)
    size = 48, round(48 * window.height / window.width)
    alpha = cv2.blur(np.pad(np.full((size[1] - 4, size[0] - 4), 255, np.uint8), 2), (5, 5))
    return np.dstack([crop(pixels, window, size), alpha])


def framed_labels(labels: list[Label], framing: Framing) -> list[Label]:
    """The labels as a framing shows them. One that is mostly cut off, or tiny, becomes doubtful."""
    framed = []
    for label in labels:
        whole = framing.box(label.box)
        if (seen := whole.intersection(Box(0, 0, *framing.size))).area > 0:
            slight = seen.area < 0.6 * whole.area or min(seen.width, seen.height) < 3
            framed.append(Label(label.name, seen, label.doubtful or slight))
    return framed
