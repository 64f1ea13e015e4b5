"""From a camera's request to the decision service's ruling."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from fastapi import HTTPException, Request

from gatepost.errors import Unavailable
from gatepost.gateway.dialects import Upload
from gatepost.gateway.link import Decisions
from gatepost.gateway.observer import Observer
from gatepost.sighting import Frame, Ruling
from gatepost.vision.picture import MAX_BYTES, BadPicture, Pixels, decode, encoded, no_larger_than
from gatepost.web.bodies import read_body
from gatepost.web.problems import RETRY_SOON

JUDGED_AT_ONCE, HELD_PER_CAMERA = 4, 16
EVIDENCE_SIDE = 1920


def _opened(parse: Callable[[bytes], Upload], body: bytes) -> tuple[Upload, Pixels | None, str]:
    upload = parse(body)
    try:
        return upload, decode(upload.picture or b""), hashlib.sha256(upload.picture or b"").hexdigest()[:24]
    except BadPicture:
        if upload.from_vendor:
            return upload, None, ""
        raise


def _evidence(pixels: Pixels) -> bytes:
    return encoded(no_larger_than(pixels, EVIDENCE_SIDE), "JPEG")


class Intake:
    def __init__(self, observer: Observer, decisions: Decisions) -> None:
        self._observer, self._decisions = observer, decisions
        self._turn, self._held = asyncio.Semaphore(JUDGED_AT_ONCE), Counter[str]()

    async def take(self, camera: str, request: Request, parse: Callable[[bytes], Upload]) -> Ruling:
        if self._held[camera] >= HELD_PER_CAMERA:
            raise HTTPException(429, "This camera sends frames faster than they can be judged.", RETRY_SOON)
        self._held[camera] += 1
        try:
            began, body = time.monotonic(), await read_body(request, MAX_BYTES)
            async with self._turn:
                return await self._judge(camera, began, *await asyncio.to_thread(_opened, parse, body))
        finally:
            self._held[camera] -= 1

    async def _judge(self, camera: str, began: float, upload: Upload, pixels: Pixels | None, digest: str) -> Ruling:
        sighting = None if pixels is None else await self._observer.observe(pixels, camera)
        frame = Frame(
            camera=camera,
            sighting=sighting,
            digest=digest,
            age_seconds=time.monotonic() - began,
            camera_time=upload.time,
            camera_read=upload.read,
        )
        ruling = await self._decisions.decide(frame)
        if (ruling.wants_picture or ruling.wants_snapshot) and pixels is not None:
            decision = ruling.decision.id if ruling.wants_picture else None
            with suppress(Unavailable):  # The decision stands without it.
                await self._decisions.keep_picture(
                    decision or "", await asyncio.to_thread(_evidence, pixels), camera if ruling.wants_snapshot else ""
                )
        return ruling
