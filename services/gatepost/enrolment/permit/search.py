"""Searches a phone's photo for the outline of a permit, among reflections and other stickers."""

import numpy as np

from gatepost.domain.geometry import Box
from gatepost.enrolment.permit import tracing
from gatepost.enrolment.permit.outlines import Outline, outlines_in, with_its_border
from gatepost.inference.runtime import Model, Runner
from gatepost.vision.detections import nms
from gatepost.vision.picture import Pixels, bounds, crop, resized
from gatepost.vision.stickers import verify
from gatepost.vision.vehicles import find_vehicles
from gatepost.vision.views import WINDSHIELD

MIN_QUALITY = 0.6
"""The quality that a permit's outline needs. Empty roads reach about 0.5, and most permits 0.8."""
CLEAR_QUALITY = 0.8
"""The quality that it needs on a whole vehicle, whose panels and windows reach about 0.75."""
SURE_VEHICLE = 0.98
"""The detector's confidence from which a photo shows a vehicle. Close-ups of permits reach about 0.9."""
MIN_OUTLINED_SHARE = 0.015
"""The smallest share of the searched area that an outline may enclose. Chosen by judgement."""
MAX_OFF_CENTRE = 0.3
"""How far it may be from the middle, in picture sides. Chosen by judgement."""
VERIFIED = 24
"""The most outlines that the verifier is asked about. Chosen by judgement."""
MIN_STICKER = 0.5
"""The verifier's probability of a sticker that an outline needs. Most permits reach 0.9."""
SURE_STICKER = 0.85
"""The probability beyond which the verifier's word counts no more, as it is blind to the exact edge. By judgement."""
STICKER_GAIN = 0.4
"""What an outline gains in rank if the verifier is sure of it. Chosen by judgement."""
BOX_MARGIN = 0.3
"""How far around a given box an outline is searched for, as a share of the box. Chosen by judgement."""
FITS_GIVEN_BOX = 0.65
"""The overlap (IoU) that an outline needs with a box that a manager drew. Chosen by judgement."""
FITS_DETECTED_BOX = 0.35
"""The overlap (IoU) that it needs with the detector's box, which is rougher. Chosen by judgement."""
SHOWN_HEIGHTS = (28, 36, 46, 60, 78, 100, 128, 170, 225, 300)
"""The heights, in pixels, at which the detector is shown the photo. It knows stickers of 10 to 50 pixels only."""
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


async def _best_outline(runtime: Runner, rgb: Pixels, box: Box | None = None, min_iou: float = 0) -> np.ndarray | None:
    """The points of the likeliest permit in the whole photo, or of the one that fits a box."""
    window = Box(*box.grown(BOX_MARGIN, BOX_MARGIN).intersection(bounds(rgb)).rounded()) if box else bounds(rgb)
    scale = tracing.SIDE / max(window.width, window.height)
    near = crop(rgb, window, (max(1, round(window.width * scale)), max(1, round(window.height * scale))))

    def in_photo(outline: Outline) -> Box:
        return window.part(bounds(near).shares_of(outline.box))

    vehicles = [] if box else [each.box for each in await find_vehicles(runtime, rgb) if each.score >= SURE_VEHICLE]
    outlines = outlines_in(near)
    found = [
        each
        for each in outlines
        if each.quality >= MIN_QUALITY and each.share >= MIN_OUTLINED_SHARE and each.off_centre <= MAX_OFF_CENTRE
        if each.quality >= CLEAR_QUALITY or not any(vehicle.contains_centre(in_photo(each)) for vehicle in vehicles)
        if box is None or in_photo(each).iou(box) >= min_iou
    ][:VERIFIED]
    if not found:
        return None
    stickers = (await verify(runtime, rgb, [in_photo(each) for each in found]))[:, 0]
    ranks = STICKER_GAIN * np.minimum(stickers, SURE_STICKER) + [each.rank for each in found]
    ranks[stickers < MIN_STICKER] = -np.inf
    if ranks.max() == -np.inf:
        return None
    return np.asarray(with_its_border(found[ranks.argmax()], outlines).points / scale + window[:2])


async def outline_in_box(runtime: Runner, rgb: Pixels, box: Box) -> np.ndarray | None:
    """The points of the permit around which a manager drew this box, if its edge can be traced."""
    return await _best_outline(runtime, rgb, box, FITS_GIVEN_BOX)


async def find_outline(runtime: Runner, rgb: Pixels) -> np.ndarray | None:
    """The points of the permit that the photographer aimed at, if one stands out."""
    outline = await _best_outline(runtime, rgb)
    if outline is None and (box := await _detected(runtime, rgb)):
        return await _best_outline(runtime, rgb, box, FITS_DETECTED_BOX)
    return outline


async def _detected(runtime: Runner, rgb: Pixels) -> Box | None:
    """The sticker that the detector finds, however small: seen at several sizes, large, and near the middle."""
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
