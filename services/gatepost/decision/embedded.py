"""The decision service as a gateway in the same process calls it."""

import asyncio
from dataclasses import dataclass

from gatepost.access import Credentials, Identity
from gatepost.brief import Brief
from gatepost.decision.service import DecisionService
from gatepost.sighting import Frame, Ruling


@dataclass(frozen=True)
class EmbeddedDecisions:
    service: DecisionService

    async def identify(self, credentials: Credentials) -> Identity:
        return await asyncio.to_thread(self.service.identify, credentials)

    async def brief(self, camera: str, known_revision: str) -> Brief:
        return await asyncio.to_thread(self.service.brief, camera, known_revision)

    async def decide(self, frame: Frame) -> Ruling:
        return await asyncio.to_thread(self.service.decide, frame)

    async def keep_picture(self, decision: str, jpeg: bytes, camera: str) -> None:
        await asyncio.to_thread(self.service.keep_picture, decision, jpeg, camera)

    async def ready(self) -> bool:
        return await asyncio.to_thread(self.service.ready)
