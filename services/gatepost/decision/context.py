"""What every staff route may ask for."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer
from sqlmodel import Session

from gatepost.application.service import DecisionService
from gatepost.domain.access import Role
from gatepost.gateway.analyser import FrameAnalyser
from gatepost.web.auth import only
from gatepost.web.bodies import JsonRoute
from gatepost.web.problems import PROBLEMS

if TYPE_CHECKING:
    from gatepost.enrolment.head_trainer import HeadTrainer

T = TypeVar("T")


@dataclass(frozen=True)
class JobRunner:
    """Opens the models for a manager's occasional task, so that the decision service need not hold them."""

    trainer: Callable[[], AbstractAsyncContextManager["HeadTrainer"]]
    analyser: Callable[[], AbstractAsyncContextManager[FrameAnalyser]]
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def run(self, task: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """One at a time, on the calling thread's own loop, where it holds up no frame."""
        with self._turn:
            return asyncio.run(task())


async def _service(request: Request) -> DecisionService:
    service: DecisionService = request.app.state.service
    return service


async def _job_runner(request: Request) -> JobRunner:
    job_runner: JobRunner = request.app.state.job_runner
    return job_runner


Service = Annotated[DecisionService, Depends(_service)]
Jobs = Annotated[JobRunner, Depends(_job_runner)]


def _transaction(service: Service) -> Iterator[Session]:
    with service.database.transaction() as session:
        yield session


Store = Annotated[Session, Depends(_transaction, scope="function")]
"""Commits before the response is sent."""
ADMINS = [only(Role.ADMIN)]


def api_router(tag: str, *, for_admins: bool = False) -> APIRouter:
    documented_sign_in = Depends(HTTPBearer(auto_error=False))
    roles = [documented_sign_in, only(Role.GUARD, Role.ADMIN), *(ADMINS if for_admins else ())]
    return APIRouter(prefix="/v1", tags=[tag], route_class=JsonRoute, dependencies=roles, responses=PROBLEMS)


def file_body(*kinds: str) -> dict[str, Any]:
    """OpenAPI for a route whose body is the file itself."""
    return {"requestBody": {"required": True, "content": content_of(*kinds)}}


def content_of(*kinds: str) -> dict[str, Any]:
    return {kind: {"schema": {"type": "string", "format": "binary"}} for kind in kinds}


def returns(kind: str) -> dict[str, Any]:
    """Arguments for a route that answers with something other than JSON."""
    return {"response_class": Response, "responses": {200: {"content": content_of(kind)}}}
