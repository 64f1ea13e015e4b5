"""The one place where the parts are put together, as the settings say."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractContextManager, asynccontextmanager
from typing import TYPE_CHECKING

from gatepost.decision.embedded import EmbeddedDecisions
from gatepost.decision.service import DecisionService
from gatepost.decision.store.audit import COMMAND_LINE
from gatepost.decision.store.database import Database
from gatepost.errors import UserError
from gatepost.gateway.link import Decisions
from gatepost.gateway.observer import Observer
from gatepost.inference.runtime import WITH_HEADS, Model, Runtime
from gatepost.settings import Settings
from gatepost.training.schedule import BY, Studies

if TYPE_CHECKING:
    from fastapi import FastAPI

    from gatepost.training.teaching import Teacher


@asynccontextmanager
async def open_runtime(settings: Settings, models: Iterable[Model] | None = None) -> AsyncIterator[Runtime]:
    """All of the models, set up for frames, unless a lesson names those that it needs."""
    runtime: Runtime
    following = None
    if settings.triton_url:
        from gatepost.inference.triton import TritonRuntime

        token = settings.service_token and settings.required_service_token()
        pinned = {model: settings.repository.graph(model).parent.name for model in WITH_HEADS}
        runtime = TritonRuntime(
            settings.triton_url, settings.model_timeout_seconds, token or None, settings.tls, pinned
        )
    else:
        from gatepost.inference.local import LocalRuntime

        runtime = LocalRuntime(
            {model: settings.repository.runnable(model) for model in models or Model}, models is None
        )
        following = asyncio.create_task(runtime.follow(settings.repository))
    try:
        yield runtime
    finally:
        if following:
            following.cancel()
        await runtime.close()


@asynccontextmanager
async def open_teacher(
    settings: Settings, models: Iterable[Model] = Model, by: str = COMMAND_LINE
) -> AsyncIterator["Teacher"]:
    from gatepost.training.teaching import Teacher

    database = Database(settings)
    try:
        async with open_runtime(settings, models) as runtime:
            yield Teacher(database, runtime, settings.repository, settings.time_zone, by)
    finally:
        database.engine.dispose()


def _studies(service: DecisionService) -> Studies:
    return Studies(service, lambda network: open_teacher(service.settings, [network], BY))


async def open_service(settings: Settings) -> DecisionService:
    """With heads that fit this version's networks."""
    await _studies(service := DecisionService(settings)).refit_outdated()
    return service


@asynccontextmanager
async def open_embedded(settings: Settings) -> AsyncIterator[tuple[Observer, EmbeddedDecisions]]:
    decisions = EmbeddedDecisions(await open_service(settings))
    async with open_runtime(settings) as runtime:
        yield Observer(runtime, settings.repository, decisions), decisions


def add_staff(app: "FastAPI", service: DecisionService) -> None:
    from gatepost.staff.context import Workshop
    from gatepost.staff.routes import add_staff_routes

    settings = service.settings

    @asynccontextmanager
    async def observer() -> AsyncIterator[Observer]:
        async with open_runtime(settings) as runtime:
            yield Observer(runtime, settings.repository, EmbeddedDecisions(service))

    add_staff_routes(
        app,
        service,
        Workshop(lambda: open_teacher(settings, [Model.STICKER_DETECTOR, Model.STICKER_VERIFIER]), observer),
    )


def _gateway(observer: Observer, decisions: Decisions) -> "FastAPI":
    from gatepost.gateway.intake import Intake
    from gatepost.gateway.routes import gateway_routes
    from gatepost.web.app import add_guarded, create_app

    app = create_app(decisions.identify, observer.ready)
    add_guarded(app, gateway_routes(Intake(observer, decisions)))
    return app


def _background(service: DecisionService) -> AbstractContextManager[None]:
    from gatepost.decision.background import Background

    return Background(service, _studies(service).do_what_is_due).running()


@asynccontextmanager
async def embedded_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    async with open_embedded(settings) as (observer, decisions):
        add_staff(app := _gateway(observer, decisions), decisions.service)
        with _background(decisions.service):
            yield app


@asynccontextmanager
async def gateway_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    from gatepost.rpc.client import RemoteDecisions

    if not settings.decision_url:
        raise UserError("Set GATEPOST_DECISION_URL to the decision service's gRPC host:port, or run `gatepost serve`.")
    decisions = RemoteDecisions(settings.decision_url, settings.required_service_token(), settings.tls)
    async with open_runtime(settings) as runtime:
        yield _gateway(Observer(runtime, settings.repository, decisions), decisions)
    await decisions.close()


@asynccontextmanager
async def decision_app(settings: Settings, host: str, grpc_port: int) -> AsyncIterator["FastAPI"]:
    from gatepost.rpc.server import serving
    from gatepost.web.app import create_app

    token, decisions = settings.required_service_token(), EmbeddedDecisions(await open_service(settings))
    add_staff(app := create_app(decisions.identify, decisions.ready), decisions.service)
    with serving(decisions.service, token, host, grpc_port, settings.tls), _background(decisions.service):
        yield app
