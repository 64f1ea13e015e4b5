"""The cascade from a picture to a sighting, on whichever runtime serves the models."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from gatepost.inference.runtime import Model, ModelUnavailable, Runner
from gatepost.sighting import Lane, Sighting, Vehicle, Windshield
from gatepost.vision.colour import is_greyscale, paint_of
from gatepost.vision.detections import Detection
from gatepost.vision.heads import Heads
from gatepost.vision.lane import queue_of
from gatepost.vision.make_model import masked_front, recognise
from gatepost.vision.parts import Parts, find_parts
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.plates import read_plate
from gatepost.vision.stickers import find_stickers
from gatepost.vision.vehicles import find_vehicles, vehicle_type

T = TypeVar("T")
MOST_VEHICLES = 8


async def sight(runtime: Runner, heads: Heads, pixels: Pixels, lane: Lane) -> Sighting:
    unanswered: list[str] = []

    async def attempt(step: Awaitable[T] | None) -> T | None:
        try:
            return await step if step else None
        except ModelUnavailable as error:
            unanswered.append(error.model)
            return None

    frame, greyscale = bounds(pixels), is_greyscale(pixels)

    def described(found: Detection) -> Vehicle:
        colour = None if greyscale else paint_of(pixels, found.box)
        return Vehicle(box=found.box.rounded(), score=round(found.score, 3), type=vehicle_type(found), colour=colour)

    vehicles = await attempt(find_vehicles(runtime, pixels)) or []
    queue = queue_of(vehicles, frame, lane)
    if not queue:
        return Sighting(unanswered=unanswered)
    main, neighbours = queue[0].box, [each.box for each in vehicles if each is not queue[0]]
    parts = await attempt(find_parts(runtime, pixels, main, neighbours)) or Parts(None, None)
    # Last year's permit differs from this year's in colour alone, so none is verified without it.
    permit_head, make_head = None if greyscale else heads.get(Model.STICKER_VERIFIER), heads.get(Model.MMR_CLASSIFIER)
    plate, on_glass, looks = await asyncio.gather(
        attempt(read_plate(runtime, pixels, parts.plate) if parts.plate else None),
        attempt(
            find_stickers(runtime, pixels, parts.windshield, permit_head, neighbours) if parts.windshield else None
        ),
        attempt(
            recognise(runtime, masked_front(pixels, main, parts), make_head) if make_head and not unanswered else None
        ),
    )
    stickers, permits = on_glass or ([], [])
    return Sighting(
        vehicle=described(queue[0]),
        plate=plate,
        windshield=Windshield(box=parts.windshield.rounded()) if parts.windshield else None,
        stickers=stickers,
        permits=permits,
        looks=looks,
        unanswered=sorted(unanswered),
        width=round(frame.width),
        greyscale=greyscale,
        others=[described(each) for each in queue[1:MOST_VEHICLES]],
    )
