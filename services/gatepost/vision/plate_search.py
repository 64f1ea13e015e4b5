"""Looks for a plate where the vehicle and part detectors found none: on a vehicle, or anywhere in the lane."""

from collections.abc import Sequence
from dataclasses import replace

from gatepost.domain.analysis import PlateRead
from gatepost.domain.geometry import Box, body_around
from gatepost.domain.lane import Lane
from gatepost.inference.runtime import Runner
from gatepost.vision.detections import Detection
from gatepost.vision.lane import in_lane
from gatepost.vision.parts import NESTED_SHARE
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.plate_locator import PlateCandidate, search
from gatepost.vision.plates import read_plate
from gatepost.vision.vehicles import find_vehicles

CLOSE_SIDE = 160
"""The size, in pixels, at which a picture is searched for a plate that takes up a tenth of it or more."""
VEHICLE_SIDE = 288
"""The size, in pixels, at which a vehicle is searched. A plate a twentieth as wide as it is then found."""
WIDE_SIDES = (320, 768)
"""The least and the greatest size, in pixels, at which a whole picture is searched."""
WIDE_REDUCTION = 4
"""A picture is reduced this much for the search, since the narrowest readable plate is about 52 pixels wide."""
PLATE_AREA = Box(0, 0.25, 1, 1.06)
"""Where a plate's centre may lie, in shares of its vehicle's box. Chosen by eye."""
MAX_SHARED_OFFSET = 0.12
"""How far from a vehicle's middle, in its widths, a plate in a neighbour's box is still its own. Chosen by eye."""
MAX_TRIED = 3
"""The most places that are read in one search. Chosen by judgement."""
MIN_LONE_SCORE = 0.5
"""The locator's probability that a plate needs where no vehicle was seen. Chosen on empty roads."""
MIN_LONE_PROBABILITY = 0.15
"""The probability that the text of such a plate needs, so that signs and clocks are passed over. Chosen likewise."""
MIN_LONE_LENGTH = 4
"""The fewest characters in such a plate. Chosen by judgement."""
CAPTION_BAND = 0.12
"""The share of a picture's height, at its top and at its bottom, in which cameras write their name. Chosen by eye."""
MAX_CAPTION_HEIGHT = 0.08
"""The tallest such caption, as a share of the picture's height. Chosen by eye."""


def _is_caption(box: Box, frame: Box) -> bool:
    in_band = not CAPTION_BAND < box.centre[1] / frame.height < 1 - CAPTION_BAND
    return in_band and box.height < MAX_CAPTION_HEIGHT * frame.height


def is_on(plate: Box, vehicle: Box, neighbours: Sequence[Box]) -> bool:
    """Whether a plate is this vehicle's. Its box may also show the one behind, whose plate must not open for it."""
    rivals = [
        each
        for each in neighbours
        if each.contains_centre(plate) and vehicle.intersection(each).area < NESTED_SHARE * each.area
    ]
    # One vehicle is often detected twice, so a plate in the very middle of this box stays with it.
    central = not rivals or abs(plate.centre[0] - vehicle.centre[0]) / vehicle.width <= MAX_SHARED_OFFSET
    return central and vehicle.part(PLATE_AREA).contains_centre(plate)


async def _reads(runtime: Runner, pixels: Pixels, places: Sequence[PlateCandidate]) -> list[PlateRead]:
    return [read for place in places[:MAX_TRIED] if (read := await read_plate(runtime, pixels, place.box))]


async def plate_on(runtime: Runner, pixels: Pixels, vehicle: Box, neighbours: Sequence[Box]) -> PlateRead | None:
    """The best readable plate that is this vehicle's and no neighbour's."""
    found = await search(runtime, pixels, vehicle.grown(0.12, 0.12), VEHICLE_SIDE)
    reads = await _reads(runtime, pixels, [each for each in found if is_on(each.box, vehicle, neighbours)])
    return max(reads, key=lambda read: Box(*read.box).area * read.score, default=None)


async def plate_in_lane(runtime: Runner, pixels: Pixels, lane: Lane, elsewhere: Sequence[Box]) -> PlateRead | None:
    """The nearest readable plate in the lane, leaving out those of the vehicles that are `elsewhere`."""
    frame = bounds(pixels)
    wide = min(max(round(max(frame[2:]) / WIDE_REDUCTION), WIDE_SIDES[0]), WIDE_SIDES[1])
    for side in (CLOSE_SIDE, wide):
        places = [
            each
            for each in await search(runtime, pixels, frame, side)
            if each.score >= MIN_LONE_SCORE
            and not _is_caption(each.box, frame)
            and in_lane(body_around(each.box).intersection(frame), frame, lane)
            and not any(vehicle.contains_centre(each.box) for vehicle in elsewhere)
        ]
        reads = await _reads(runtime, pixels, places)
        if reads := [
            each for each in reads if each.score >= MIN_LONE_PROBABILITY and len(each.text) >= MIN_LONE_LENGTH
        ]:
            return max(reads, key=lambda read: Box(*read.box).area)
    return None


async def vehicle_bearing(runtime: Runner, pixels: Pixels, plate: Box) -> Detection | None:
    """The vehicle that a plate is on, which may have been too small to see in the whole picture."""
    x0, y0, x1, y1 = body_around(plate).grown(0.9, 0.5).intersection(bounds(pixels)).rounded()
    for each in await find_vehicles(runtime, pixels[y0:y1, x0:x1]):
        box = Box(each.box.x0 + x0, each.box.y0 + y0, each.box.x1 + x0, each.box.y1 + y0)
        if box.contains_centre(plate) and box.area > 2 * plate.area:
            return replace(each, box=box)
    return None
