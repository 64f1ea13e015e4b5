"""The one place where the parts are put together, as the settings say."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractContextManager, asynccontextmanager
from typing import TYPE_CHECKING

from gatepost.application.embedded import EmbeddedDecisionClient
from gatepost.application.retraining import BY, RetrainSchedule
from gatepost.application.service import DecisionService
from gatepost.gateway.analyser import FrameAnalyser
from gatepost.gateway.decision_client import DecisionClient
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import WITH_HEADS, Model, Runtime
from gatepost.platform.errors import UserError
from gatepost.platform.settings import Settings
from gatepost.storage.audit import COMMAND_LINE
from gatepost.storage.database import Database

if TYPE_CHECKING:
    from fastapi import FastAPI

    from gatepost.enrolment.head_trainer import HeadTrainer


@asynccontextmanager
async def open_runtime(settings: Settings, models: Iterable[Model] | None = None) -> AsyncIterator[Runtime]:
    """All of the models, set up for frames, unless a job names those that it needs."""
    runtime: Runtime
    following = None
    if settings.triton_url:
        from gatepost.inference.triton import TritonRuntime

        token = settings.service_token and settings.required_service_token()
        pinned = {model: Repository.from_settings(settings).graph(model).parent.name for model in WITH_HEADS}
        runtime = TritonRuntime(
            settings.triton_url, settings.model_timeout_seconds, token or None, settings.tls, pinned
        )
    else:
        from gatepost.inference.local import LocalRuntime

        runtime = LocalRuntime(
            {model: Repository.from_settings(settings).runnable(model) for model in models or Model}, models is None
        )
        following = asyncio.create_task(runtime.follow(Repository.from_settings(settings)))
    try:
        yield runtime
    finally:
        if following:
            following.cancel()
        await runtime.close()


@asynccontextmanager
async def open_head_trainer(
    settings: Settings, models: Iterable[Model] = Model, by: str = COMMAND_LINE
) -> AsyncIterator["HeadTrainer"]:
    from gatepost.enrolment.head_trainer import HeadTrainer

    database = Database(settings)
    try:
        async with open_runtime(settings, models) as runtime:
            yield HeadTrainer(database, runtime, Repository.from_settings(settings), settings.time_zone, by)
    finally:
        database.engine.dispose()


def _retrain_schedule(service: DecisionService) -> RetrainSchedule:
    return RetrainSchedule(service, lambda network: open_head_trainer(service.settings, [network], BY))


async def open_service(settings: Settings) -> DecisionService:
    """With heads that fit this version's networks."""
    await _retrain_schedule(service := DecisionService(settings)).refit_outdated()
    return service


@asynccontextmanager
async def open_embedded(settings: Settings) -> AsyncIterator[tuple[FrameAnalyser, EmbeddedDecisionClient]]:
    decisions = EmbeddedDecisionClient(await open_service(settings))
    async with open_runtime(settings) as runtime:
        yield FrameAnalyser(runtime, Repository.from_settings(settings), decisions), decisions


def add_staff(app: "FastAPI", service: DecisionService) -> None:
    from gatepost.decision.context import JobRunner
    from gatepost.decision.routes import add_staff_routes

    settings = service.settings

    @asynccontextmanager
    async def analyser() -> AsyncIterator[FrameAnalyser]:
        async with open_runtime(settings) as runtime:
            yield FrameAnalyser(runtime, Repository.from_settings(settings), EmbeddedDecisionClient(service))

    add_staff_routes(
        app,
        service,
        JobRunner(lambda: open_head_trainer(settings, [Model.STICKER_DETECTOR, Model.STICKER_VERIFIER]), analyser),
    )


def _gateway(analyser: FrameAnalyser, decisions: DecisionClient) -> "FastAPI":
    from gatepost.gateway.intake import Intake
    from gatepost.gateway.routes import gateway_routes
    from gatepost.web.app import add_guarded, create_app

    app = create_app(decisions.identify, analyser.ready)
    add_guarded(app, gateway_routes(Intake(analyser, decisions)))
    return app


def _background(service: DecisionService) -> AbstractContextManager[None]:
    from gatepost.application.background import Background

    return Background(service, _retrain_schedule(service).do_what_is_due).running()


@asynccontextmanager
async def embedded_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    async with open_embedded(settings) as (analyser, decisions):
        add_staff(app := _gateway(analyser, decisions), decisions.service)
        with _background(decisions.service):
            yield app


@asynccontextmanager
async def gateway_app(settings: Settings) -> AsyncIterator["FastAPI"]:
    from gatepost.decision.rpc.client import GrpcDecisionClient

    if not settings.decision_url:
        raise UserError("Set GATEPOST_DECISION_URL to the decision service's gRPC host:port, or run `gatepost serve`.")
    decisions = GrpcDecisionClient(settings.decision_url, settings.required_service_token(), settings.tls)
    async with open_runtime(settings) as runtime:
        yield _gateway(FrameAnalyser(runtime, Repository.from_settings(settings), decisions), decisions)
    await decisions.close()


@asynccontextmanager
async def decision_app(settings: Settings, host: str, grpc_port: int) -> AsyncIterator["FastAPI"]:
    from gatepost.decision.rpc.server import serving
    from gatepost.web.app import create_app

    token, decisions = settings.required_service_token(), EmbeddedDecisionClient(await open_service(settings))
    add_staff(app := create_app(decisions.identify, decisions.ready), decisions.service)
    with serving(decisions.service, token, host, grpc_port, settings.tls), _background(decisions.service):
        yield app
