"""Renders the console's templates."""

from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from gatepost.application.pictures import close_up_box
from gatepost.domain.access import Caller, Role
from gatepost.domain.reasons import CHECKS_IN_WORDS, IN_WORDS
from gatepost.web.auth import COOKIE, PAGES, CurrentCaller, csrf_token, only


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
TEMPLATES.globals |= {"REASONS": IN_WORDS, "CHECKS": CHECKS_IN_WORDS, "close_up_box": close_up_box}


@dataclass(frozen=True)
class Renderer:
    """Renders a template for one request, with the values that every page needs."""

    request: Request
    caller: Caller | None

    def __call__(self, template: str, status: int = 200, /, **values: object) -> Response:
        shared = {
            "request": self.request,
            "caller": self.caller,
            "admin": self.caller is not None and self.caller.role is Role.ADMIN,
            "csrf": csrf_token(self.request.cookies.get(COOKIE, "")),
            "zone": self.request.app.state.site.settings.time_zone,
        }
        return HTMLResponse(TEMPLATES.get_template(f"{template}.html").render(shared | values), status)


async def _renderer(request: Request, caller: CurrentCaller) -> Renderer:
    return Renderer(request, caller)


Render = Annotated[Renderer, Depends(_renderer)]


def page_router(*roles: Role) -> APIRouter:
    """Makes a router for pages that only these roles may open."""
    return APIRouter(tags=[PAGES], include_in_schema=False, dependencies=[only(*roles)])


def error_page(request: Request, status: int, detail: str) -> Response:
    """Renders an error, or sends someone who is not signed in to the sign-in page."""
    if status == HTTPStatus.UNAUTHORIZED:
        return RedirectResponse("/sign-in", HTTPStatus.SEE_OTHER)
    caller = getattr(request.state, "caller", None)
    return Renderer(request, caller)("error", status, heading=HTTPStatus(status).phrase, detail=detail)
