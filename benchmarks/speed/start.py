"""How long the commands take to start."""

import statistics
import subprocess
import time

from bench import median_ms
from support.servers import GATEPOST, gatepost_server, listens


def until_ready(data):
    server = gatepost_server("serve", data=data, stderr=subprocess.DEVNULL)
    ready, accepts = server.ready, listens(int(server.url.rpartition(":")[2]))
    server.ready = lambda: accepts() and ready()  # An HTTP client is costly to make, and would slow the start.
    started = time.perf_counter()
    with server:
        return time.perf_counter() - started


def measure(bench):
    helping = median_ms(lambda _: subprocess.run([GATEPOST, "--help"], capture_output=True, check=True), range(9))
    print(f"gatepost --help: {helping / 1000:.2f} s")
    print(f"gatepost serve, until ready: {statistics.median([until_ready(bench.site) for _ in range(5)]):.2f} s")
