"""The decision service as a gateway in the same process calls it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from gatepost.access import Credentials, Identity
from gatepost.brief import Brief, Keepsake
from gatepost.decision.service import DecisionService
from gatepost.errors import Unavailable
from gatepost.sighting import Frame, Ruling

T = TypeVar("T")
WORKERS, TIMEOUT_SECONDS = 8, 10


class EmbeddedDecisions:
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

    async def brief(self, camera: str, known_revision: str) -> Brief:
        return await self._call(self.service.brief, camera, known_revision)

    async def decide(self, frame: Frame) -> Ruling:
        return await self._call(self.service.decide, frame)

    async def keep(self, keepsake: Keepsake) -> None:
        await self._call(self.service.keep, keepsake)

    async def ready(self) -> bool:
        return await self._call(self.service.ready)
