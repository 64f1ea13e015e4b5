"""The decision service as a gateway in the same process calls it."""

import asyncio
from dataclasses import dataclass

from gatepost.access import Caller
from gatepost.decision.service import DecisionService
from gatepost.sighting import Decision, Sighting


@dataclass(frozen=True)
class EmbeddedDecisions:
    service: DecisionService

    async def identify(self, key: str) -> Caller | None:
        return await asyncio.to_thread(self.service.identify, key)

    async def heads(self, known_revision: str) -> tuple[str, dict[str, bytes]]:
        return await asyncio.to_thread(self.service.heads, known_revision)

    async def decide(self, camera: str, sighting: Sighting) -> Decision:
        return await asyncio.to_thread(self.service.decide, camera, sighting)

    async def ready(self) -> bool:
        return await asyncio.to_thread(self.service.ready)
