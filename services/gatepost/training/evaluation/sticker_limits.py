"""Measures how small a sticker may be, and whether its place on the glass matters."""

from bisect import bisect
from collections import defaultdict
from itertools import product

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.platform.progress import track
from gatepost.synthesis.camera import compressed
from gatepost.training.datasets.labelled import Photo
from gatepost.training.evaluation.stickers import StickerFinder, hits, verified
from gatepost.training.sticker.windshields import painted_out
from gatepost.vision.picture import no_larger_than, read_picture
from gatepost.vision.stickers import SURE_STICKER

SCALES = (1, 0.6, 0.4, 0.28)
"""The shares of its own size at which each photo is tried."""
SIZES = (0, 6, 8, 10, 12, 16, 24)
"""The lower edges of the bins of sticker width, in pixels."""
ROWS = {"top": (0.25, (0.24, 0.5, 0.76)), "middle": (0.5, (0.18, 0.5, 0.82)), "bottom": (0.75, (0.12, 0.5, 0.88))}
BARE = "painted out: still reported there"

Tally = dict[str, list[bool]]
"""For each bin, whether each of its stickers was found."""


async def recall_by_size(finder: StickerFinder, photos: list[Photo]) -> Tally:
    """Which clear stickers are found, by width, with each photo shrunk as a coarser camera would give it."""
    tally: Tally = {f"from {size} px": [] for size in SIZES}
    for photo in track(photos, "Shrinking"):
        pixels = read_picture(photo.path)
        for scale in SCALES:
            small = compressed(no_larger_than(pixels, round(scale * max(pixels.shape))), 90) if scale < 1 else pixels
            found = [box for score, box in verified(await finder.candidates(small)) if score >= SURE_STICKER]
            for sticker in (each.box.scaled(scale) for each in photo.named("sticker") if not each.doubtful):
                size = SIZES[bisect(SIZES, sticker.width) - 1]
                tally[f"from {size} px"].append(any(hits(box, sticker) for box in found))
    return tally


async def recall_by_place(finder: StickerFinder, photos: list[Photo]) -> Tally:
    """Which stickers are found, by place.

    A photo's stickers are painted out, and its largest is put back at each of nine places.
    """
    tally: Tally = defaultdict(list)
    for photo in track(photos, "Moving stickers"):
        clear = [each.box for each in photo.named("sticker") if not each.doubtful]
        if not clear or not photo.named("windshield"):
            continue
        glass, sticker = photo.named("windshield")[0].box, max(clear, key=lambda box: box.area)
        bare = painted_out(pixels := read_picture(photo.path), photo.named("sticker"))
        mask = cv2.ellipse(
            np.zeros(pixels.shape[:2], np.float32),
            (sticker.centre, (1.2 * sticker.width, 1.2 * sticker.height), 0),
            1,
            -1,
        )
        trials: dict[str, tuple[np.ndarray, Box]] = {BARE: (bare, sticker)}
        for (row, (y, across)), side in product(ROWS.items(), range(3)):
            place = Box.around(*glass.part(Box(across[side], y, across[side], y)).centre, sticker.width, sticker.height)
            shift = np.array([[1, 0, round(place.x0 - sticker.x0)], [0, 1, round(place.y0 - sticker.y0)]], np.float32)
            moved, cover = (
                cv2.warpAffine(each, shift, pixels.shape[1::-1]) for each in (pixels, cv2.blur(mask, (3, 3)))
            )
            trials[f"{row} {('left', 'centre', 'right')[side]}"] = cv2.blendLinear(moved, bare, cover, 1 - cover), place
        for name, (image, place) in trials.items():
            found = verified(await finder.on_windshield(image, glass))
            tally[name].append(any(score >= SURE_STICKER and hits(box, place) for score, box in found))
    return tally
