"""gRPC between a gateway and the decision service."""
