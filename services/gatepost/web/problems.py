"""Answers every error as RFC 9457 problem details."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from starlette.exceptions import HTTPException

from gatepost.platform.errors import Conflict, NotFound, TooManyAttempts, Unavailable, UserError
from gatepost.platform.validation import invalid_fields
from gatepost.vision.picture import BadPicture, PictureTooLarge, UnknownFormat
from gatepost.web.auth import PAGES

STATUSES = {BadPicture: 400, NotFound: 404, Conflict: 409, PictureTooLarge: 413, UnknownFormat: 415}
MEDIA_TYPE = "application/problem+json"
RETRY_SOON = {"Retry-After": "1"}
TITLES = {422: "That cannot be used"}
"""Titles in place of those of HTTP's phrases that mean nothing to most people."""

_TEXT = {"type": "string"}
_ERRORS = {"type": "array", "items": {"type": "object", "properties": {"field": _TEXT, "detail": _TEXT}}}
_SCHEMA = {
    "type": "object",
    "properties": {"type": _TEXT, "title": _TEXT, "status": {"type": "integer"}, "detail": _TEXT, "errors": _ERRORS},
    "required": ["title", "status", "detail"],
}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"description": "Problem details", "content": {MEDIA_TYPE: {"schema": _SCHEMA}}} for status in ("4XX", 503)
}
"""The error responses, as OpenAPI describes them."""


def _described(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    """The status, the detail and any headers with which to answer an error."""
    match error:
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case TooManyAttempts():
            return 429, str(error), {"Retry-After": "900"}
        case UserError():
            return STATUSES.get(type(error), 422), str(error), None
        case Unavailable():
            return 503, str(error), RETRY_SOON
    return 500, "The server failed. Its log has the cause.", None


def _wants_a_page(request: Request) -> bool:
    """Whether this is one of the console's pages, or an address that a browser has mistaken for one."""
    if route := request.scope.get("route"):
        return PAGES in getattr(route, "tags", ())
    is_browsing = "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/v1/")
    return is_browsing and hasattr(request.app.state, "error_page")


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = invalid_fields(error.errors(), skip=1)
    status, detail, headers = _described(error)
    title, errors = TITLES.get(status, HTTPStatus(status).phrase), error.errors if isinstance(error, UserError) else ()
    if _wants_a_page(request):
        page: Response = request.app.state.error_page(request, status, title, detail, errors)
        return page
    if status == HTTPStatus.METHOD_NOT_ALLOWED:  # Starlette names only the first route at this path.
        routes = iter_route_contexts(request.app.routes)
        here = (route for route in routes if route.methods and route.path_regex.match(request.scope["path"]))
        headers = {"Allow": ", ".join(sorted({method for route in here for method in route.methods or ()}))}
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    if errors:
        body["errors"] = [each._asdict() for each in errors]
    return Response(json.dumps(body), status, headers, MEDIA_TYPE)


def answer_errors_as_problems(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, UserError, Unavailable, Exception):
        app.add_exception_handler(kind, _answer)
