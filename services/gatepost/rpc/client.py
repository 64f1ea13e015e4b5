"""A gateway's link to a decision service elsewhere."""

import logging
from typing import Any

import grpc
from google.protobuf.message import Message

from gatepost.access import Credentials, Identity
from gatepost.brief import Brief
from gatepost.channels import QUICK_RECONNECT
from gatepost.errors import Unavailable
from gatepost.rpc import decision_pb2 as pb
from gatepost.rpc.decision_pb2_grpc import DecisionsStub
from gatepost.rpc.messages import authorization, from_message, to_message
from gatepost.sighting import Frame, Lane, Ruling

log = logging.getLogger(__name__)
TIMEOUT_SECONDS = 5


class RemoteDecisions:
    def __init__(self, address: str, token: str) -> None:
        self._channel = grpc.aio.insecure_channel(address, QUICK_RECONNECT)
        self._stub = DecisionsStub(self._channel)  # type: ignore[no-untyped-call]
        self._metadata = (authorization(token),)

    async def _call(self, method: Any, request: Message) -> Any:
        try:
            return await method(request, timeout=TIMEOUT_SECONDS, metadata=self._metadata)
        except grpc.aio.AioRpcError as error:
            log.error("The decision service failed: %s", error.details())
            raise Unavailable("The decision service did not answer.") from error

    async def identify(self, credentials: Credentials) -> Identity:
        return from_message(await self._call(self._stub.Identify, to_message(credentials, pb.Credentials)), Identity)

    async def brief(self, camera: str, known_revision: str) -> Brief:
        reply = await self._call(self._stub.GetBrief, pb.BriefRequest(camera=camera, known_revision=known_revision))
        return Brief(reply.revision, dict(reply.heads), from_message(reply.lane, Lane))

    async def decide(self, frame: Frame) -> Ruling:
        return from_message(await self._call(self._stub.Decide, to_message(frame, pb.Frame)), Ruling)

    async def keep_picture(self, decision: str, jpeg: bytes, camera: str) -> None:
        await self._call(self._stub.KeepPicture, pb.Picture(decision=decision, jpeg=jpeg, camera=camera))

    async def close(self) -> None:
        await self._channel.close()
