from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, site_settings
from gatepost.progress import console

if TYPE_CHECKING:
    from fastapi import FastAPI

Host = Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port.")]
LOOPBACK = "127.0.0.1"


def _run(name: str, opening: AbstractAsyncContextManager["FastAPI"], host: str, port: int) -> None:
    from gatepost.web.server import address_of, listen, run_until_stopped, serving

    async def run() -> None:
        async with opening as app:
            listener = listen(host, port)
            console.print(f"{name} is listening on {address_of(listener)}")
            async with serving(app, listener) as server:
                await server

    run_until_stopped(run())


def serve(port: Port = 8000, host: Host = LOOPBACK, data: Data = DEFAULT_DATA) -> None:
    """Run the whole suite in one process, for cameras and staff alike.

    GATEPOST_TRITON_URL, GATEPOST_DATABASE_URL and GATEPOST_REDIS_URL swap in Triton, PostgreSQL and Redis.
    """
    from gatepost.wiring import embedded_app

    _run("Gatepost", embedded_app(site_settings(data)), host, port)


def gateway(port: Port = 8000, host: Host = LOOPBACK, data: Data = DEFAULT_DATA) -> None:
    """Run the gateway alone: it takes frames and runs the models.

    Needs GATEPOST_DECISION_URL and GATEPOST_SERVICE_TOKEN. With GATEPOST_TRITON_URL, Triton runs the models.
    """
    from gatepost.wiring import gateway_app

    _run("The gateway", gateway_app(site_settings(data)), host, port)


def decision(
    port: Port = 8080,
    grpc_port: Annotated[int, typer.Option(min=1, max=65535, help="The port for gateways.")] = 50051,
    host: Host = LOOPBACK,
    data: Data = DEFAULT_DATA,
) -> None:
    """Run the decision service alone: gRPC for gateways, HTTP for staff.

    Needs GATEPOST_SERVICE_TOKEN. GATEPOST_DATABASE_URL and GATEPOST_REDIS_URL swap in PostgreSQL and Redis.
    """
    from gatepost.wiring import decision_app

    _run("The decision service", decision_app(site_settings(data), host, grpc_port), host, port)
