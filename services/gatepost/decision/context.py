"""The dependencies and OpenAPI helpers that the staff's routes share."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer

from gatepost.application.jobs import JobRunner
from gatepost.application.site import Site
from gatepost.decision.permissions import needs
from gatepost.domain.access import Permission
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


def api_router(tag: str, *permissions: Permission) -> APIRouter:
    """Makes a router under /v1. A route that does not say otherwise needs one of these permissions, or an admin."""
    dependencies = [Depends(HTTPBearer(auto_error=False)), *needs(*permissions)]  # The first only documents.
    return APIRouter(prefix="/v1", tags=[tag], route_class=JsonRoute, dependencies=dependencies, responses=PROBLEMS)


def file_body(*kinds: str) -> dict[str, Any]:
    """Returns the OpenAPI description of a request whose body is the file itself."""
    return {"requestBody": {"required": True, "content": content_of(*kinds)}}


def content_of(*kinds: str) -> dict[str, Any]:
    return {kind: {"schema": {"type": "string", "format": "binary"}} for kind in kinds}


def returns(kind: str) -> dict[str, Any]:
    """Returns the arguments for a route that answers with something other than JSON."""
    return {"response_class": Response, "responses": {200: {"content": content_of(kind)}}}
