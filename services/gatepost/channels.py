"""How gRPC clients connect."""

# By default gRPC waits up to two minutes between attempts, long after a restarted server is back.
QUICK_RECONNECT = [
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.max_receive_message_length", 64_000_000),
]
