"""The connection options of gRPC clients and servers."""

from dataclasses import dataclass

# By default gRPC waits up to two minutes between attempts, and sends every call to the first replica that it finds.
CLIENT_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.max_receive_message_length", 64_000_000),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ("grpc.enable_http_proxy", 0),
]
SERVER_OPTIONS = [
    # By default gRPC would share a port that is taken, and another site's service would get half of the calls.
    ("grpc.so_reuseport", 0),
    # A client looks up the replicas again only when a connection ends.
    ("grpc.max_connection_age_ms", 30_000),
    ("grpc.max_connection_age_grace_ms", 10_000),
    ("grpc.max_receive_message_length", 16_000_000),
]


@dataclass(frozen=True)
class Tls:
    """The PEM files for mutual TLS. Each side shows its certificate, and trusts those that the authority signed."""

    authority: bytes
    key: bytes
    certificate: bytes
