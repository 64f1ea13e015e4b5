"""The decision service over gRPC, for gateways."""

import hmac
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from google.protobuf.empty_pb2 import Empty

from gatepost.access import Credentials
from gatepost.decision.service import DecisionService
from gatepost.errors import Unavailable, UserError
from gatepost.rpc import decision_pb2 as pb
from gatepost.rpc.decision_pb2_grpc import add_DecisionsServicer_to_server
from gatepost.rpc.messages import authorization, from_message, to_message
from gatepost.sighting import Frame

WORKERS, GRACE_SECONDS = 8, 5


class Servicer:
    def __init__(self, service: DecisionService, token: str) -> None:
        self._service, self._authorization = service, authorization(token)

    @contextmanager
    def _call(self, context: grpc.ServicerContext) -> Iterator[DecisionService]:
        name, expected = self._authorization
        given = next((str(value) for key, value in context.invocation_metadata() if key == name), "")
        if not hmac.compare_digest(given.encode(), expected.encode()):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "GATEPOST_SERVICE_TOKEN differs between the services.")
        try:
            yield self._service
        except Unavailable as error:
            context.abort(grpc.StatusCode.UNAVAILABLE, str(error))

    def Identify(self, request: pb.Credentials, context: grpc.ServicerContext) -> pb.Identity:
        with self._call(context) as service:
            return to_message(service.identify(from_message(request, Credentials)), pb.Identity)

    def GetBrief(self, request: pb.BriefRequest, context: grpc.ServicerContext) -> pb.Brief:
        with self._call(context) as service:
            brief = service.brief(request.camera, request.known_revision)
            return pb.Brief(revision=brief.revision, heads=brief.heads, lane=to_message(brief.lane, pb.Lane))

    def Decide(self, request: pb.Frame, context: grpc.ServicerContext) -> pb.Ruling:
        with self._call(context) as service:
            return to_message(service.decide(from_message(request, Frame)), pb.Ruling)

    def KeepPicture(self, request: pb.Picture, context: grpc.ServicerContext) -> Empty:
        with self._call(context) as service:
            service.keep_picture(request.decision, request.jpeg, request.camera)
            return Empty()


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
