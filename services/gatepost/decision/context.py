"""The dependencies and OpenAPI helpers that the staff's routes share."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer

from gatepost.application.jobs import JobRunner
from gatepost.application.site import Site
from gatepost.domain.access import Role
from gatepost.web.auth import only
from gatepost.web.bodies import JsonRoute
from gatepost.web.problems import PROBLEMS


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _job_runner(request: Request) -> JobRunner:
    job_runner: JobRunner = request.app.state.job_runner
    return job_runner


CurrentSite = Annotated[Site, Depends(_site)]
Jobs = Annotated[JobRunner, Depends(_job_runner)]


ADMINS = [only(Role.ADMIN)]


def api_router(tag: str, *, for_admins: bool = False) -> APIRouter:
    """Makes a router under /v1 that only guards and admins, or only admins, may call."""
    documented_sign_in = Depends(HTTPBearer(auto_error=False))
    roles = [documented_sign_in, only(Role.GUARD, Role.ADMIN), *(ADMINS if for_admins else ())]
    return APIRouter(prefix="/v1", tags=[tag], route_class=JsonRoute, dependencies=roles, responses=PROBLEMS)


def file_body(*kinds: str) -> dict[str, Any]:
    """Returns the OpenAPI description of a request whose body is the file itself."""
    return {"requestBody": {"required": True, "content": content_of(*kinds)}}


def content_of(*kinds: str) -> dict[str, Any]:
    return {kind: {"schema": {"type": "string", "format": "binary"}} for kind in kinds}


def returns(kind: str) -> dict[str, Any]:
    """Returns the arguments for a route that answers with something other than JSON."""
    return {"response_class": Response, "responses": {200: {"content": content_of(kind)}}}
