"""What a gateway needs from the decision service, wherever that runs."""

from typing import Protocol

from gatepost.access import Credentials, Identity
from gatepost.brief import Brief, Keepsake
from gatepost.sighting import Frame, Ruling


class Decisions(Protocol):
    """Each call raises Unavailable when the service or its database is down."""

    async def identify(self, credentials: Credentials) -> Identity: ...

    async def brief(self, camera: str, known_revision: str) -> Brief: ...

    async def decide(self, frame: Frame) -> Ruling: ...

    async def keep(self, keepsake: Keepsake) -> None: ...
