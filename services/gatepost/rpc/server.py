"""The decision service over gRPC, for gateways."""

import hmac
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc

from gatepost.decision.service import DecisionService
from gatepost.errors import Unavailable, UserError
from gatepost.rpc import decision_pb2 as pb
from gatepost.rpc.decision_pb2_grpc import add_DecisionsServicer_to_server
from gatepost.rpc.messages import credentials, from_message, to_message
from gatepost.sighting import Sighting

WORKERS, GRACE_SECONDS = 8, 5


class Servicer:
    def __init__(self, service: DecisionService, token: str) -> None:
        self._service, self._credentials = service, credentials(token)

    @contextmanager
    def _call(self, context: grpc.ServicerContext) -> Iterator[DecisionService]:
        name, expected = self._credentials
        given = next((str(value) for key, value in context.invocation_metadata() if key == name), "")
        if not hmac.compare_digest(given.encode(), expected.encode()):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "GATEPOST_SERVICE_TOKEN differs between the services.")
        try:
            yield self._service
        except Unavailable as error:
            context.abort(grpc.StatusCode.UNAVAILABLE, str(error))

    def Identify(self, request: pb.IdentifyRequest, context: grpc.ServicerContext) -> pb.IdentifyReply:
        with self._call(context) as service:
            caller = service.identify(request.key)
            return pb.IdentifyReply(caller=to_message(caller, pb.Caller) if caller else None)

    def GetHeads(self, request: pb.HeadsRequest, context: grpc.ServicerContext) -> pb.HeadsReply:
        with self._call(context) as service:
            revision, heads = service.heads(request.known_revision)
            return pb.HeadsReply(revision=revision, heads=heads)

    def Decide(self, request: pb.DecideRequest, context: grpc.ServicerContext) -> pb.Decision:
        with self._call(context) as service:
            return to_message(service.decide(request.camera, from_message(request.sighting, Sighting)), pb.Decision)


@contextmanager
def serving(service: DecisionService, token: str, host: str, port: int) -> Iterator[None]:
    # By default gRPC would share a port that is taken, and another site's service would get half of the calls.
    server = grpc.server(ThreadPoolExecutor(WORKERS), options=[("grpc.so_reuseport", 0)])
    add_DecisionsServicer_to_server(Servicer(service, token), server)  # type: ignore[no-untyped-call]
    try:
        server.add_insecure_port(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
    except RuntimeError as error:
        raise UserError(f"Cannot listen on {host}:{port} for gRPC. Is the port taken?") from error
    server.start()
    try:
        yield
    finally:
        server.stop(GRACE_SECONDS).wait()
