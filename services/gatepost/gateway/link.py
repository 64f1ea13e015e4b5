"""What a gateway needs from the decision service, wherever that runs."""

from typing import Protocol

from gatepost.access import Caller
from gatepost.sighting import Decision, Sighting


class Decisions(Protocol):
    """Each call raises Unavailable when the service or its database is down."""

    async def identify(self, key: str) -> Caller | None: ...

    async def heads(self, known_revision: str) -> tuple[str, dict[str, bytes]]: ...

    async def decide(self, camera: str, sighting: Sighting) -> Decision: ...
