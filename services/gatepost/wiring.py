"""The one place where the parts are put together, as the settings say."""

import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from gatepost.decision.embedded import EmbeddedDecisions
from gatepost.decision.service import DecisionService
from gatepost.decision.store.database import Database
from gatepost.decision.store.lessons import stored_heads
from gatepost.errors import UserError
from gatepost.gateway.link import Decisions
from gatepost.gateway.observer import Observer
from gatepost.inference.repository import SHIPPED, Repository
from gatepost.inference.runtime import Model, ModelUnavailable, Runtime
from gatepost.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from gatepost.training.teaching import Teacher

log = logging.getLogger(__name__)


def repository_of(settings: Settings) -> Repository:
    return Repository(settings.data / "models", settings.model_dir or SHIPPED, settings.cache_dir)


@asynccontextmanager
async def open_runtime(settings: Settings, models: Iterable[Model] = Model) -> AsyncIterator[Runtime]:
    runtime: Runtime
    if settings.triton_url:
        from gatepost.inference.triton import TritonRuntime

        runtime = TritonRuntime(settings.triton_url, settings.model_timeout_seconds)
    else:
        from gatepost.inference.local import LocalRuntime

        runtime = LocalRuntime({model: repository_of(settings).runnable(model) for model in models})
    try:
        yield runtime
    finally:
        await runtime.close()


@asynccontextmanager
async def open_teacher(settings: Settings, models: Iterable[Model] = Model) -> AsyncIterator["Teacher"]:
    from gatepost.training.teaching import Teacher

    database = Database(settings)
    async with open_runtime(settings, models) as runtime:
        yield Teacher(database, runtime, repository_of(settings))


async def open_service(settings: Settings) -> DecisionService:
    """With heads that fit this version's networks."""
    service, repository = DecisionService(settings), repository_of(settings)
    with service.database.transaction() as session:
        backbones = {Model(row.network): row.backbone for row in stored_heads(session)}
    for network, backbone in backbones.items():
        if backbone != repository.fingerprint(network):
            try:
                async with open_teacher(settings, [network]) as teacher:
                    await teacher.refit(network)
            except ModelUnavailable as error:
                log.error("%s Vehicles go to review until it does and this service is restarted.", error)
    return service


@asynccontextmanager
async def open_embedded(settings: Settings) -> AsyncIterator[tuple[Observer, EmbeddedDecisions]]:
    decisions = EmbeddedDecisions(await open_service(settings))
    async with open_runtime(settings) as runtime:
        yield Observer(runtime, repository_of(settings), decisions), decisions


def add_staff(app: "FastAPI", service: DecisionService) -> None:
    from gatepost.staff.context import Workshop
    from gatepost.staff.routes import add_staff_routes

    settings = service.settings

    @asynccontextmanager
    async def observer() -> AsyncIterator[Observer]:
        async with open_runtime(settings) as runtime:
            yield Observer(runtime, repository_of(settings), EmbeddedDecisions(service))

    add_staff_routes(app, service, Workshop(lambda: open_teacher(settings, [Model.STICKER_VERIFIER]), observer))


def _gateway(observer: Observer, decisions: Decisions) -> "FastAPI":
    from gatepost.gateway.intake import Intake
    from gatepost.gateway.routes import gateway_routes
    from gatepost.web.app import add_guarded, create_app

    app = create_app(decisions.identify, observer.ready)
    add_guarded(app, gateway_routes(Intake(observer, decisions)))
    return app


@asynccontextmanager
async def embedded_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    from gatepost.decision.background import Background

    async with open_embedded(settings) as (observer, decisions):
        add_staff(app := _gateway(observer, decisions), decisions.service)
        with Background(decisions.service).running():
            yield app


@asynccontextmanager
async def gateway_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    from gatepost.rpc.client import RemoteDecisions

    if not settings.decision_url:
        raise UserError("Set GATEPOST_DECISION_URL to the decision service's gRPC host:port, or run `gatepost serve`.")
    decisions = RemoteDecisions(settings.decision_url, settings.required_service_token())
    async with open_runtime(settings) as runtime:
        yield _gateway(Observer(runtime, repository_of(settings), decisions), decisions)
    await decisions.close()


@asynccontextmanager
async def decision_app(settings: Settings, host: str, grpc_port: int) -> AsyncIterator["FastAPI"]:
    from gatepost.decision.background import Background
    from gatepost.rpc.server import serving
    from gatepost.web.app import create_app

    token, decisions = settings.required_service_token(), EmbeddedDecisions(await open_service(settings))
    add_staff(app := create_app(decisions.identify, decisions.ready), decisions.service)
    with serving(decisions.service, token, host, grpc_port), Background(decisions.service).running():
        yield app
