"""HTTP for cameras."""

import asyncio
from collections import Counter

from fastapi import APIRouter, HTTPException, Request

from gatepost.access import Role
from gatepost.gateway.link import Decisions
from gatepost.gateway.observer import Observer
from gatepost.gateway.upload import picture_in, read_body
from gatepost.sighting import Decision
from gatepost.web.auth import Calling, only
from gatepost.web.problems import RETRY_SOON

JUDGED_AT_ONCE, HELD_PER_CAMERA = 4, 16


def gateway_routes(observer: Observer, decisions: Decisions) -> APIRouter:
    router = APIRouter(dependencies=[only(Role.CAMERA)])
    turn, held = asyncio.Semaphore(JUDGED_AT_ONCE), Counter[str]()

    @router.post("/v1/cameras/{camera}/frames")
    async def judge_frame(camera: str, caller: Calling, request: Request) -> Decision:
        if caller.name != camera:
            raise HTTPException(403, "This key belongs to another camera.")
        if held[camera] >= HELD_PER_CAMERA:
            raise HTTPException(429, "This camera sends frames faster than they can be judged.", RETRY_SOON)
        held[camera] += 1
        try:
            body = await read_body(request)
            async with turn:
                pixels = await asyncio.to_thread(picture_in, body, request.headers.get("content-type", ""))
                sighting = await observer.observe(pixels)
            return await decisions.decide(camera, sighting)
        finally:
            held[camera] -= 1

    return router
