"""A later frame of a vehicle that has had its full analysis: its plate is read again, and the rest is carried over."""

from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from gatepost.domain.analysis import SURE, FrameAnalysis, Permit, Sticker, Windshield
from gatepost.domain.geometry import Box
from gatepost.domain.lane import Lane
from gatepost.domain.plate_keys import folded
from gatepost.inference.runtime import Runner
from gatepost.vision.encoded_frame import THUMBNAIL, unchanged
from gatepost.vision.picture import Pixels, bounds, crop
from gatepost.vision.pipeline import described
from gatepost.vision.plates import read_plate
from gatepost.vision.queue import Queue
from gatepost.vision.vehicles import find_vehicles

Placed = TypeVar("Placed", Permit, Sticker, Windshield)
TEMPLATE = (32, 24)
"""The width and height, in pixels, at which a vehicle is compared with its last full analysis. Chosen by judgement."""
SAME_TEMPLATE = 0.93
"""The correlation from which two templates show the same vehicle. Chosen by judgement."""
SAME_PAINT_LEVELS = 12
"""The most that the mean of a colour channel may change, in levels of 255. Chosen by judgement."""
SAME_PLACE_IOU = 0.5
"""The overlap (IoU) that a vehicle must keep with its box at the last full analysis. Chosen by judgement."""


def _small(pixels: Pixels, box: Box, size: tuple[int, int]) -> Pixels:
    # Every few pixels are enough to average over, and far quicker than all of them.
    step = max(1, int(box.width // (4 * size[0])))
    x0, y0, x1, y1 = box.intersection(bounds(pixels)).rounded()
    seen = pixels[y0 : max(y1, y0 + step), x0 : max(x1, x0 + step)]
    sparse = np.asarray(cv2.resize(seen, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_NEAREST), np.uint8)
    return crop(sparse, bounds(sparse), size)


@dataclass(frozen=True)
class FullAnalysis:
    """A frame's analysis, with small copies of the scene and the vehicle to compare later frames with."""

    analysis: FrameAnalysis
    scene: Pixels
    template: Pixels

    @classmethod
    def of(cls, pixels: Pixels, analysis: FrameAnalysis) -> "FullAnalysis | None":
        if analysis.vehicle is None or analysis.plate is None or analysis.unanswered:
            return None
        return cls(analysis, _scene(pixels), _small(pixels, Box(*analysis.vehicle.box), TEMPLATE))


def _scene(pixels: Pixels) -> Pixels:
    return _small(pixels, bounds(pixels), THUMBNAIL)


def _same_vehicle(one: Pixels, other: Pixels) -> bool:
    """A clone that follows the real car has its plate, and only its appearance gives it away."""
    alike = float(cv2.matchTemplate(one, other[1:-1, 1:-1], cv2.TM_CCOEFF_NORMED).max())
    return alike >= SAME_TEMPLATE and np.abs(one.mean((0, 1)) - other.mean((0, 1))).max() <= SAME_PAINT_LEVELS


async def recheck(runtime: Runner, pixels: Pixels, lane: Lane, earlier: FullAnalysis) -> FrameAnalysis | None:
    """The earlier analysis, moved to this frame. None at any doubt, and then the frame gets a full analysis."""
    before = now = earlier.analysis
    if before.vehicle is None or before.plate is None or before.width != pixels.shape[1]:
        return None
    if not unchanged(_scene(pixels), earlier.scene):
        queue = Queue(runtime, pixels, await find_vehicles(runtime, pixels), lane)
        now = described(pixels, await queue.in_order())
    if now.vehicle is None:
        return None
    was, box = Box(*before.vehicle.box), Box(*now.vehicle.box)
    if box.iou(was) < SAME_PLACE_IOU or not _same_vehicle(_small(pixels, box, TEMPLATE), earlier.template):
        return None

    def moved(part: Placed) -> Placed:
        return part.model_copy(update={"box": box.part(was.shares_of(Box(*part.box))).rounded()})

    plate = await read_plate(runtime, pixels, box.part(was.shares_of(Box(*before.plate.box))))
    if (
        plate is None
        or plate.cut
        or folded(plate.text) != folded(before.plate.text)
        or plate.score < min(SURE, before.plate.score)
    ):
        return None
    return before.model_copy(
        update={
            "vehicle": now.vehicle,
            "others": now.others,
            "plate": plate,
            "windshield": before.windshield and moved(before.windshield),
            "stickers": [moved(each) for each in before.stickers],
            "faint_stickers": [moved(each) for each in before.faint_stickers],
            "permits": [moved(each) for each in before.permits],
        }
    )
