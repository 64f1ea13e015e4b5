"""Finds a permit in a phone's photo of a windshield, and cuts it out."""

import cv2
import numpy as np

from gatepost.domain.geometry import Box
from gatepost.enrolment.permit.artwork import KEPT_SIDE, foreground
from gatepost.inference.runtime import Model, Runner
from gatepost.platform.errors import UserError
from gatepost.synthesis.camera import as_pixels
from gatepost.vision.detections import nms
from gatepost.vision.picture import Pixels, bounds, crop, no_larger_than, resized
from gatepost.vision.views import WINDSHIELD

SHOWN_HEIGHTS = (28, 36, 46, 60, 78, 100, 128, 170, 225, 300)
"""The heights, in pixels, at which the detector is shown the photo. It knows stickers of 10 to 50 pixels only."""
SEARCHED_SIDE = 2000
"""The longest side at which a photo is searched, in pixels. Chosen by judgement."""
MIN_VOTES = 1.2
"""The confidence, summed over the heights, that a sticker needs. Chosen by judgement."""
MIN_SHARE = 0.002
"""The smallest share of the photo's area that the permit may cover. Chosen by judgement."""
MAX_SHARE = 0.7
"""The largest share of the photo's area that it may cover. Chosen by judgement."""
MIN_CONFIDENCE = 0.1
"""The detector's confidence from which a box gets a vote. Chosen by judgement."""
SAME_STICKER_IOU = 0.45
"""The overlap (IoU) beyond which boxes from two heights are the same sticker. Chosen by judgement."""
MIN_PLAIN_RIM = 0.6
"""The share of a picture's edge in one colour beyond which it is artwork. Chosen by judgement."""


def is_artwork(rgba: Pixels) -> bool:
    """Whether a picture is a designer's file, with a transparent margin or a plain edge. A photo has neither."""
    rim = np.concatenate([rgba[0], rgba[-1], rgba[:, 0], rgba[:, -1]]).astype(np.int16)
    usual = np.abs(rim - np.median(rim, 0)).max(1) <= 2
    return bool(rgba[..., 3].min() < 128 or usual.mean() > MIN_PLAIN_RIM)


async def permit_in(runtime: Runner, rgba: Pixels, box: Box | None) -> Pixels:
    """The permit in a picture, cut out at `box` or wherever it is found.

    A photo in which none stands out is taken to be filled by its permit.
    """
    rgb = np.ascontiguousarray(rgba[..., :3])
    if box and not box.intersection(bounds(rgb)).area:
        raise UserError(f"The box is not in the picture, which is {rgb.shape[1]} by {rgb.shape[0]} pixels.")
    if box is None and not is_artwork(rgba):
        box = await find_permit(runtime, rgb := no_larger_than(rgb, SEARCHED_SIDE))
    return cut_out(rgb, box.intersection(bounds(rgb))) if box else rgba


async def find_permit(runtime: Runner, rgb: Pixels) -> Box | None:
    """The sticker that the photographer aimed at: seen at several sizes, large, and near the middle."""
    whole, (width, height), found = bounds(rgb), WINDSHIELD.size, []
    for shown in SHOWN_HEIGHTS:
        small = resized(rgb, (max(1, round(shown * whole.width / whole.height)), shown))
        padded = np.pad(small, ((height, height), (width, width), (0, 0)), "edge")
        left, top = (padded.shape[1] - width) // 2, (padded.shape[0] - height) // 2
        rows = await runtime.run(Model.STICKER_DETECTOR, padded[None, top : top + height, left : left + width])
        window = Box(left - width, top - height, left, top).scaled(whole.height / shown)
        found += nms(rows[0], window, 0, MIN_CONFIDENCE, overlap=0.2)
    best, best_weight = None, 0.0
    for each in found:
        alike = [other for other in found if other.box.iou(each.box) > SAME_STICKER_IOU]
        scores = [other.score for other in alike]
        box = Box(*np.average([other.box for other in alike], 0, scores).tolist()).intersection(whole)
        off_centre = np.hypot(box.centre[0] / whole.width - 0.5, box.centre[1] / whole.height - 0.5)
        weight = sum(scores) * box.area**0.35 * (0.75 - off_centre) ** 2
        if sum(scores) >= MIN_VOTES and MIN_SHARE < box.area / whole.area < MAX_SHARE and weight > best_weight:
            best, best_weight = box, weight
    return best


def cut_out(rgb: Pixels, box: Box) -> Pixels:
    """The permit as RGBA, without the glass's haze: the gate's camera will see it through glass once, not twice."""
    window = box.grown(0.22, 0.22).intersection(bounds(rgb))
    near = no_larger_than(crop(rgb, window, (max(1, round(window.width)), max(1, round(window.height)))), KEPT_SIDE)
    inner = Box(*np.subtract(box, window[:2] * 2).tolist()).scaled(near.shape[1] / window.width)
    mask = foreground(near, inner.grown(0.12, 0.12))
    if mask is None or np.count_nonzero(mask) < 0.35 * inner.area:
        mask = np.zeros(near.shape[:2], np.uint8)
        cv2.rectangle(mask, inner.rounded()[:2], inner.rounded()[2:], 255, -1)
    darkest, brightest = np.percentile(near[mask > 0].astype(float), (1, 99))
    haze = min(darkest * 0.7, 70)
    return np.dstack([as_pixels((near - haze) * min(1.6, 245 / max(brightest - haze, 1))), mask])
