"""The cascade from a picture to an analysis, on whichever runtime serves the models."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from gatepost.domain.analysis import FrameAnalysis, Vehicle, Windshield
from gatepost.domain.geometry import Box
from gatepost.domain.lane import Lane
from gatepost.inference.runtime import Model, ModelUnavailable, Runner
from gatepost.vision.colour import light_of, paint_of
from gatepost.vision.detections import Detection
from gatepost.vision.heads import Heads
from gatepost.vision.lane import is_abreast, queue_of
from gatepost.vision.make_model import masked_front, recognise
from gatepost.vision.parts import Parts, find_parts
from gatepost.vision.picture import Pixels, bounds
from gatepost.vision.plates import read_plate
from gatepost.vision.stickers import find_stickers
from gatepost.vision.vehicles import find_vehicles, vehicle_type

T = TypeVar("T")
MAX_VEHICLES = 8


def described(pixels: Pixels, queue: list[Detection]) -> FrameAnalysis:
    """The vehicles alone, the first being the one at the gate."""
    if not queue:
        return FrameAnalysis()
    greyscale, dark = light_of(pixels)
    main, *others = (
        Vehicle(
            box=each.box.rounded(),
            score=round(each.score, 3),
            type=vehicle_type(each),
            colour=None if greyscale else paint_of(pixels, each.box),
        )
        for each in queue[:MAX_VEHICLES]
    )
    return FrameAnalysis(vehicle=main, others=others, width=pixels.shape[1], greyscale=greyscale, dark=dark)


async def analyse(runtime: Runner, heads: Heads, pixels: Pixels, lane: Lane) -> FrameAnalysis:
    unanswered: list[str] = []

    async def attempt(step: Awaitable[T] | None) -> T | None:
        try:
            return await step if step else None
        except ModelUnavailable as error:
            unanswered.append(error.model)
            return None

    vehicles, frame = await attempt(find_vehicles(runtime, pixels)) or [], bounds(pixels)
    if not (queue := queue_of(vehicles, frame, lane)):
        return FrameAnalysis(unanswered=unanswered)

    def around(vehicle: Detection) -> list[Box]:
        return [each.box for each in vehicles if each is not vehicle]

    async def parts_of(vehicle: Detection) -> Parts:
        return await attempt(find_parts(runtime, pixels, vehicle.box, around(vehicle))) or Parts(None, None)

    parts = await parts_of(queue[0])
    shows_its_flank = parts == Parts(None, None) and not unanswered  # And so is not driving up to this gate.
    if shows_its_flank and is_abreast(queue, frame) and (theirs := await parts_of(queue[1])).plate:
        parts, queue[:2] = theirs, queue[1::-1]
    found, main, neighbours = described(pixels, queue), queue[0].box, around(queue[0])
    # Last year's permit differs from this year's in colour alone, so none is verified without it.
    permit_head = None if found.greyscale else heads.get(Model.STICKER_VERIFIER)
    make_head, glass = heads.get(Model.MMR_CLASSIFIER), parts.windshield
    # The slowest starts first.
    appearance, on_glass, plate = await asyncio.gather(
        attempt(None if unanswered else recognise(runtime, masked_front(pixels, main, parts), make_head)),
        attempt(find_stickers(runtime, pixels, glass, permit_head, neighbours) if glass else None),
        attempt(read_plate(runtime, pixels, parts.plate) if parts.plate else None),
    )
    stickers, permits = on_glass or ([], [])
    return found.model_copy(
        update={
            "plate": plate,
            "windshield": Windshield(box=glass.rounded()) if glass else None,
            "stickers": stickers,
            "permits": permits,
            "appearance": appearance,
            "unanswered": sorted(unanswered),
        }
    )
