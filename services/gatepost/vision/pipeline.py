"""The cascade from a picture to a sighting, on whichever runtime serves the models."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from gatepost.inference.runtime import Model, ModelUnavailable, Runtime
from gatepost.sighting import Sighting, Vehicle, Windshield
from gatepost.vision.heads import Heads
from gatepost.vision.make_model import masked_front, recognise
from gatepost.vision.parts import find_parts
from gatepost.vision.picture import Pixels
from gatepost.vision.plates import read_plate
from gatepost.vision.stickers import find_stickers
from gatepost.vision.vehicles import find_vehicles, vehicle_type

T = TypeVar("T")


async def sight(runtime: Runtime, heads: Heads, pixels: Pixels) -> Sighting:
    unanswered: list[str] = []

    async def attempt(step: Awaitable[T] | None) -> T | None:
        try:
            return await step if step else None
        except ModelUnavailable as error:
            unanswered.append(error.model)
            return None

    vehicles = await attempt(find_vehicles(runtime, pixels))
    if not vehicles:
        return Sighting(unanswered=unanswered)
    main, *neighbours = vehicles
    vehicle = Vehicle(box=main.box.rounded(), score=round(main.score, 3), type=vehicle_type(main))
    parts = await attempt(find_parts(runtime, pixels, main.box, [each.box for each in neighbours]))
    if not parts:
        return Sighting(vehicle=vehicle, unanswered=unanswered)
    permit_head, make_head = heads.get(Model.STICKER_VERIFIER), heads.get(Model.MMR_CLASSIFIER)
    plate, on_glass, looks = await asyncio.gather(
        attempt(read_plate(runtime, pixels, parts.plate) if parts.plate else None),
        attempt(find_stickers(runtime, pixels, parts.windshield, permit_head) if parts.windshield else None),
        attempt(recognise(runtime, masked_front(pixels, main.box, parts), make_head) if make_head else None),
    )
    stickers, permits = on_glass or ([], [])
    return Sighting(
        vehicle=vehicle,
        plate=plate,
        windshield=Windshield(box=parts.windshield.rounded()) if parts.windshield else None,
        stickers=stickers,
        permits=permits,
        looks=looks,
        unanswered=sorted(unanswered),
    )
