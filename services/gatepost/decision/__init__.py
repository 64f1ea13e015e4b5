"""The decision service's interfaces: gRPC for gateways, and the API and the console for staff."""
