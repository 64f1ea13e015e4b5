"""The commands that run a server: `gatepost serve`, `gateway` and `decision`."""

import gc
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, site_settings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from gatepost.platform.settings import Settings

log = logging.getLogger(__name__)
Host = Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port.")]
LOOPBACK = "127.0.0.1"


def _run(
    name: str, opening: Callable[["Settings"], AbstractAsyncContextManager["FastAPI"]], data: Path, host: str, port: int
) -> None:
    """Serves an app until Ctrl-C or SIGTERM, while holding the site folder's lock."""
    from gatepost.application.operations.lock import site_in_use
    from gatepost.platform.metrics import serve_metrics
    from gatepost.web.server import address_of, listen, run_until_stopped, serving

    settings = site_settings(data)
    logging.getLogger("gatepost").setLevel(logging.INFO)
    if settings.metrics_port:
        serve_metrics(host, settings.metrics_port)

    async def run() -> None:
        async with opening(settings) as app:
            listener = listen(host, port)
            gc.freeze()  # Or every full collection would stop a frame for 80 ms, to walk the libraries' own objects.
            log.info("%s is listening on %s", name, address_of(listener))
            async with serving(app, listener) as server:
                await server

    with site_in_use(data):
        run_until_stopped(run())


def serve(port: Port = 8000, host: Host = LOOPBACK, data: Data = DEFAULT_DATA) -> None:
    """Run the whole suite in one process, for cameras and staff alike.

    GATEPOST_TRITON_URL, GATEPOST_DATABASE_URL and GATEPOST_REDIS_URL swap in Triton, PostgreSQL and Redis.
    """
    from gatepost.bootstrap.wiring import embedded_app

    _run("Gatepost", embedded_app, data, host, port)


def gateway(port: Port = 8000, host: Host = LOOPBACK, data: Data = DEFAULT_DATA) -> None:
    """Run the gateway alone: it takes frames and runs the models.

    Needs GATEPOST_DECISION_URL and GATEPOST_SERVICE_TOKEN. With GATEPOST_TRITON_URL, Triton runs the models.
    """
    from gatepost.bootstrap.wiring import gateway_app

    _run("The gateway", gateway_app, data, host, port)


def decision(
    port: Port = 8080,
    grpc_port: Annotated[int, typer.Option(min=1, max=65535, help="The port for gateways.")] = 50051,
    host: Host = LOOPBACK,
    data: Data = DEFAULT_DATA,
) -> None:
    """Run the decision service alone: gRPC for gateways, HTTP for staff.

    Needs GATEPOST_SERVICE_TOKEN. GATEPOST_DATABASE_URL and GATEPOST_REDIS_URL swap in PostgreSQL and Redis.
    """
    from gatepost.bootstrap.wiring import decision_app

    _run("The decision service", lambda settings: decision_app(settings, host, grpc_port), data, host, port)
