"""From a camera's request to the decision service's ruling."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress

from fastapi import Request

from gatepost import metrics
from gatepost.brief import Keepsake
from gatepost.errors import Unavailable
from gatepost.gateway.dialects import Upload
from gatepost.gateway.link import Decisions
from gatepost.gateway.observer import Observer
from gatepost.gateway.turns import Turns
from gatepost.sighting import Frame, Ruling, Sighting
from gatepost.vision.make_model import sample_of
from gatepost.vision.picture import MAX_BYTES, BadPicture
from gatepost.vision.shot import Shot
from gatepost.web.bodies import declared_size, read_body

UNDECLARED_SIZE = MAX_BYTES // 2


def _opened(parse: Callable[[bytes], Upload], body: bytes) -> tuple[Upload, Shot | None, str]:
    upload = parse(body)
    try:
        return upload, Shot(upload.picture or b""), hashlib.sha256(upload.picture or b"").hexdigest()[:24]
    except BadPicture:
        if upload.from_vendor:
            return upload, None, ""
        raise


def _keepsake(ruling: Ruling, camera: str, shot: Shot, sighting: Sighting) -> Keepsake:
    return Keepsake(
        decision=(ruling.decision.id or "") if ruling.wants_picture else "",
        jpeg=shot.evidence(),
        camera=camera if ruling.wants_snapshot else "",
        front=sample_of(shot.pixels(), sighting) if ruling.wants_sample else b"",
    )


class Intake:
    def __init__(self, observer: Observer, decisions: Decisions) -> None:
        self._observer, self._decisions, self._turns = observer, decisions, Turns()

    async def take(self, camera: str, request: Request, parse: Callable[[bytes], Upload]) -> Ruling:
        with self._turns.room(camera, declared_size(request, MAX_BYTES) or UNDECLARED_SIZE):
            began, body = time.monotonic(), await read_body(request, MAX_BYTES)
            metrics.STAGE.labels("upload").observe(time.monotonic() - began)
            async with self._turns.turn(camera):
                upload, shot, digest = await asyncio.to_thread(_opened, parse, body)
                async with self._turns.memory_for(shot.size[0] * shot.size[1] if shot else 0):
                    ruling = await self._judge(camera, began, upload, shot, digest)
        request.state.routine = not ruling.wants_picture  # Or a stream would fill the log.
        metrics.FRAME.labels(camera).observe(time.monotonic() - began)
        metrics.FRAMES.labels(camera, ruling.decision.outcome).inc()
        return ruling

    async def _judge(self, camera: str, began: float, upload: Upload, shot: Shot | None, digest: str) -> Ruling:
        sighting = None
        try:
            sighting = await self._observer.watch(shot, camera) if shot else None
        except BadPicture:
            if not upload.from_vendor:
                raise
        frame = Frame(
            camera=camera,
            sighting=sighting,
            digest=digest,
            age_seconds=time.monotonic() - began,
            camera_time=upload.time,
            camera_read=upload.read,
        )
        with metrics.STAGE.labels("decide").time():
            ruling = await self._decisions.decide(frame)
        if shot and sighting:
            self._observer.note_passage(camera, ruling.decision.id)
            if ruling.wants_picture or ruling.wants_snapshot:
                with suppress(Unavailable), metrics.STAGE.labels("keep").time():  # The decision stands without it.
                    await self._decisions.keep(await asyncio.to_thread(_keepsake, ruling, camera, shot, sighting))
        return ruling
