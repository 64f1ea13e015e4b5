"""The one place where the parts are put together, as the settings say."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from gatepost.decision.embedded import EmbeddedDecisions
from gatepost.decision.service import DecisionService
from gatepost.decision.store.database import Database
from gatepost.decision.store.lessons import stored_heads
from gatepost.errors import UserError
from gatepost.gateway.observer import Observer
from gatepost.inference.repository import SHIPPED, Repository
from gatepost.inference.runtime import Model, Runtime
from gatepost.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from gatepost.training.teaching import Teacher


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
            async with open_teacher(settings, [network]) as teacher:
                await teacher.refit(network)
    return service


@asynccontextmanager
async def open_embedded(settings: Settings) -> AsyncIterator[tuple[Observer, EmbeddedDecisions]]:
    decisions = EmbeddedDecisions(await open_service(settings))
    async with open_runtime(settings) as runtime:
        yield Observer(runtime, repository_of(settings), decisions), decisions


@asynccontextmanager
async def embedded_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    from gatepost.decision.background import Background
    from gatepost.gateway.intake import Intake
    from gatepost.gateway.routes import gateway_routes
    from gatepost.staff.routes import staff_routes
    from gatepost.web.app import create_app

    async with open_embedded(settings) as (observer, decisions):
        routers = [gateway_routes(Intake(observer, decisions)), staff_routes(decisions.service)]
        with Background(decisions.service).running():
            yield create_app(routers, decisions.identify, observer.ready)


@asynccontextmanager
async def gateway_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    from gatepost.gateway.intake import Intake
    from gatepost.gateway.routes import gateway_routes
    from gatepost.rpc.client import RemoteDecisions
    from gatepost.web.app import create_app

    if not settings.decision_url:
        raise UserError("Set GATEPOST_DECISION_URL to the decision service's gRPC host:port, or run `gatepost serve`.")
    decisions = RemoteDecisions(settings.decision_url, settings.required_service_token())
    async with open_runtime(settings) as runtime:
        observer = Observer(runtime, repository_of(settings), decisions)
        yield create_app([gateway_routes(Intake(observer, decisions))], decisions.identify, observer.ready)
    await decisions.close()


@asynccontextmanager
async def decision_app(settings: Settings, host: str, grpc_port: int) -> AsyncIterator["FastAPI"]:
    from gatepost.decision.background import Background
    from gatepost.rpc.server import serving
    from gatepost.staff.routes import staff_routes
    from gatepost.web.app import create_app

    token, decisions = settings.required_service_token(), EmbeddedDecisions(await open_service(settings))
    with serving(decisions.service, token, host, grpc_port), Background(decisions.service).running():
        yield create_app([staff_routes(decisions.service)], decisions.identify, decisions.ready)
