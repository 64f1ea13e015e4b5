"""What a gateway needs from the decision service, wherever that runs."""

from typing import Protocol

from gatepost.domain.access import Credentials, Identity
from gatepost.domain.messages import CameraContext, DecideRequest, DecideResponse, EvidenceImage


class DecisionClient(Protocol):
    """Each call raises Unavailable when the service or its database is down."""

    async def identify(self, credentials: Credentials) -> Identity: ...

    async def camera_context(self, camera: str, known_revision: str) -> CameraContext: ...

    async def decide(self, frame: DecideRequest) -> DecideResponse: ...

    async def store_evidence(self, evidence_image: EvidenceImage) -> None: ...
