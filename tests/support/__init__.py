"""Servers, clients and evidence that the tests and the benchmarks share."""

import os

# The tests must never reach a real site's servers.
for name in [name for name in os.environ if name.startswith("GATEPOST_")]:
    del os.environ[name]
