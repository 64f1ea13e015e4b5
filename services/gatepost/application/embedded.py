"""The decision service as a gateway in the same process calls it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from gatepost.application.service import DecisionService
from gatepost.domain.access import Credentials, Identity
from gatepost.domain.messages import CameraContext, DecideRequest, DecideResponse, EvidenceImage
from gatepost.platform.errors import Unavailable

T = TypeVar("T")
WORKERS, TIMEOUT_SECONDS = 8, 10


class EmbeddedDecisionClient:
    def __init__(self, service: DecisionService) -> None:
        # Threads of its own: a database that hangs must not take those that run the models.
        self.service, self._pool = service, ThreadPoolExecutor(WORKERS, "decisions")

    async def _call(self, method: Callable[..., T], *arguments: object) -> T:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return await asyncio.wrap_future(self._pool.submit(copy_context().run, partial(method, *arguments)))
        except TimeoutError:
            raise Unavailable("The database did not answer.") from None

    async def identify(self, credentials: Credentials) -> Identity:
        return await self._call(self.service.identify, credentials)

    async def camera_context(self, camera: str, known_revision: str) -> CameraContext:
        return await self._call(self.service.camera_context, camera, known_revision)

    async def decide(self, frame: DecideRequest) -> DecideResponse:
        return await self._call(self.service.decide, frame)

    async def store_evidence(self, evidence_image: EvidenceImage) -> None:
        await self._call(self.service.store_evidence, evidence_image)

    async def ready(self) -> bool:
        return await self._call(self.service.ready)
