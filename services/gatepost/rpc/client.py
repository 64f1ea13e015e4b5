"""A gateway's link to a decision service elsewhere."""

import logging
from typing import Any

import grpc
from google.protobuf.message import Message

from gatepost.access import Caller
from gatepost.channels import QUICK_RECONNECT
from gatepost.errors import Unavailable
from gatepost.rpc import decision_pb2 as pb
from gatepost.rpc.decision_pb2_grpc import DecisionsStub
from gatepost.rpc.messages import credentials, from_message, to_message
from gatepost.sighting import Decision, Sighting

log = logging.getLogger(__name__)
TIMEOUT_SECONDS = 5


class RemoteDecisions:
    def __init__(self, address: str, token: str) -> None:
        self._channel = grpc.aio.insecure_channel(address, QUICK_RECONNECT)
        self._stub = DecisionsStub(self._channel)  # type: ignore[no-untyped-call]
        self._metadata = (credentials(token),)

    async def _call(self, method: Any, request: Message) -> Any:
        try:
            return await method(request, timeout=TIMEOUT_SECONDS, metadata=self._metadata)
        except grpc.aio.AioRpcError as error:
            log.error("The decision service failed: %s", error.details())
            raise Unavailable("The decision service did not answer.") from error

    async def identify(self, key: str) -> Caller | None:
        reply = await self._call(self._stub.Identify, pb.IdentifyRequest(key=key))
        return from_message(reply.caller, Caller) if reply.HasField("caller") else None

    async def heads(self, known_revision: str) -> tuple[str, dict[str, bytes]]:
        reply = await self._call(self._stub.GetHeads, pb.HeadsRequest(known_revision=known_revision))
        return reply.revision, dict(reply.heads)

    async def decide(self, camera: str, sighting: Sighting) -> Decision:
        request = pb.DecideRequest(camera=camera, sighting=to_message(sighting, pb.Sighting))
        return from_message(await self._call(self._stub.Decide, request), Decision)

    async def close(self) -> None:
        await self._channel.close()
