"""Every error as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from gatepost.errors import Conflict, NotFound, Unavailable, UserError
from gatepost.vision.picture import BadPicture, PictureTooLarge, UnknownFormat

STATUSES = {BadPicture: 400, NotFound: 404, Conflict: 409, PictureTooLarge: 413, UnknownFormat: 415}
RETRY_SOON = {"Retry-After": "1"}


def _problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JSONResponse(body, status, headers, media_type="application/problem+json")


async def _answer(_: Request, error: Exception) -> JSONResponse:
    match error:
        case HTTPException():
            return _problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return _problem(422, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))
        case UserError():
            return _problem(STATUSES.get(type(error), 422), str(error))
        case Unavailable():
            return _problem(503, str(error), RETRY_SOON)
    return _problem(500, "The server failed. Its log has the cause.")


def answer_errors_as_problems(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, UserError, Unavailable, Exception):
        app.add_exception_handler(kind, _answer)
