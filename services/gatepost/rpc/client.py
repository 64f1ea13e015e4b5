"""A gateway's link to a decision service elsewhere."""

import logging
from typing import Any

import grpc
from google.protobuf.message import Message

from gatepost.access import Credentials, Identity
from gatepost.brief import Brief, Keepsake
from gatepost.channels import CLIENT_OPTIONS, Tls
from gatepost.errors import Unavailable
from gatepost.logs import REQUEST_HEADER, request_id
from gatepost.rpc import decision_pb2 as pb
from gatepost.rpc.decision_pb2_grpc import DecisionsStub
from gatepost.rpc.messages import authorization, from_message, to_message
from gatepost.sighting import Frame, Lane, Ruling

log = logging.getLogger(__name__)
TIMEOUT_SECONDS = 5


class RemoteDecisions:
    def __init__(self, address: str, token: str, tls: Tls | None) -> None:
        if tls:
            credentials = grpc.ssl_channel_credentials(tls.authority, tls.key, tls.certificate)
            self._channel = grpc.aio.secure_channel(address, credentials, CLIENT_OPTIONS)
        else:
            self._channel = grpc.aio.insecure_channel(address, CLIENT_OPTIONS)
        self._stub = DecisionsStub(self._channel)  # type: ignore[no-untyped-call]
        self._authorization = authorization(token)

    async def _call(self, method: Any, request: Message) -> Any:
        metadata = self._authorization, (REQUEST_HEADER, request_id.get())
        try:
            return await method(request, timeout=TIMEOUT_SECONDS, metadata=metadata)
        except grpc.aio.AioRpcError as error:
            log.error("The decision service failed: %s", error.details())
            failure = Unavailable("The decision service did not answer.")
            failure.add_note(error.details() or error.code().name)
            raise failure from error

    async def identify(self, credentials: Credentials) -> Identity:
        return from_message(await self._call(self._stub.Identify, to_message(credentials, pb.Credentials)), Identity)

    async def brief(self, camera: str, known_revision: str) -> Brief:
        reply = await self._call(self._stub.GetBrief, pb.BriefRequest(camera=camera, known_revision=known_revision))
        return Brief(reply.revision, dict(reply.heads), from_message(reply.lane, Lane), list(reply.decided))

    async def decide(self, frame: Frame) -> Ruling:
        return from_message(await self._call(self._stub.Decide, to_message(frame, pb.Frame)), Ruling)

    async def keep(self, keepsake: Keepsake) -> None:
        await self._call(self._stub.KeepPicture, pb.Picture(**vars(keepsake)))

    async def close(self) -> None:
        await self._channel.close()
