"""Renders the console's templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import iter_route_contexts
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from gatepost.application.alarms import list_open_alarms
from gatepost.application.pictures import close_up_box
from gatepost.decision.console.badges import look_of
from gatepost.decision.console.tables import labelled
from gatepost.decision.permissions import needed_by, needs
from gatepost.domain.access import Caller, Permission
from gatepost.domain.alarms import Alarm
from gatepost.domain.reasons import CHECKS_IN_WORDS, IN_WORDS
from gatepost.platform.errors import FieldError
from gatepost.web.auth import COOKIE, PAGES, CurrentCaller, csrf_token


@pass_context
def _when(context: Context, moment: datetime | None, pattern: str = "%d %b %Y, %H:%M:%S") -> str:
    """Formats a time on the site's clock. A time without a zone is on that clock already."""
    if moment is None:
        return "never"
    return (moment.astimezone(context["zone"]) if moment.tzinfo else moment).strftime(pattern)


TEMPLATES = Environment(
    loader=PackageLoader("gatepost.decision.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: "" if value is None else value,
)
TEMPLATES.filters["when"] = _when
TEMPLATES.filters["labelled"] = labelled
TEMPLATES.globals["look_of"] = look_of
TEMPLATES.globals |= {"REASONS": IN_WORDS, "CHECKS": CHECKS_IN_WORDS, "close_up_box": close_up_box}


@cache
def _needs_by_path(app: FastAPI) -> dict[str | None, tuple[Permission, ...]]:
    return {
        route.path: needed_by(route)
        for route in iter_route_contexts(app.routes)
        if route.methods == {"GET"} and hasattr(route, "dependencies")
    }


@dataclass(frozen=True)
class Renderer:
    """Renders a template for one request, with the values that every page needs."""

    request: Request
    caller: Caller | None

    def may(self, *permissions: str) -> bool:
        return self.caller is not None and self.caller.may(*map(Permission, permissions))

    def may_open(self, path: str) -> bool:
        """Returns whether the caller may get a path, which is given as its route spells it."""
        return self.may(*_needs_by_path(self.request.app)[path])

    def _open_alarms(self) -> list[Alarm]:
        if self.caller is None or not self.may(Permission.READ_ALARMS):
            return []
        return list_open_alarms(self.request.app.state.site, self.caller.gates)

    def __call__(self, template: str, status: int = 200, /, **values: object) -> Response:
        shared = {
            "request": self.request,
            "caller": self.caller,
            "admin": self.may(Permission.MANAGE_SITE),
            "may": self.may,
            "may_open": self.may_open,
            # An error's page cannot count on the database. Its script fetches them.
            "alarms": self._open_alarms() if status == HTTPStatus.OK else [],
            "csrf": csrf_token(self.request.cookies.get(COOKIE, "")),
            "zone": self.request.app.state.site.settings.time_zone,
        }
        return HTMLResponse(TEMPLATES.get_template(f"{template}.html").render(shared | values), status)


async def _renderer(request: Request, caller: CurrentCaller) -> Renderer:
    return Renderer(request, caller)


Render = Annotated[Renderer, Depends(_renderer)]


def page_router(*permissions: Permission) -> APIRouter:
    """Makes a router for pages that need one of these permissions, or else an admin, unless they say otherwise."""
    return APIRouter(tags=[PAGES], include_in_schema=False, dependencies=needs(*permissions))


def error_page(request: Request, status: int, title: str, detail: str, errors: Sequence[FieldError]) -> Response:
    """Renders an error, or sends someone who is not signed in to the sign-in page."""
    if status == HTTPStatus.UNAUTHORIZED:
        asked = b"?".join(filter(None, (request.scope["raw_path"], request.scope["query_string"])))
        return RedirectResponse("/sign-in" + f"?{urlencode({'next': asked})}" * (asked != b"/"), HTTPStatus.SEE_OTHER)
    caller = getattr(request.state, "caller", None)
    return Renderer(request, caller)("error", status, heading=title, detail=detail, errors=errors)
