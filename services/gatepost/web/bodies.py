"""Request bodies, within limits of size and time."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

UPLOAD_SECONDS, MAX_JSON_BYTES = 30, 100_000
GRACE_SECONDS, MIN_BYTES_PER_SECOND = 5, 10_000


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The body is over the limit of {limit / 10**6:g} MB.")


def declared_size(request: Request, limit: int) -> int:
    if (size := int(request.headers.get("content-length", 0))) > limit:
        raise _too_large(limit)
    return size


async def read_body(request: Request, limit: int) -> bytes:
    declared_size(request, limit)
    body, clock = bytearray(), asyncio.get_running_loop().time
    began = clock()
    try:
        async with asyncio.timeout(GRACE_SECONDS) as deadline:
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise _too_large(limit)
                earned = min(len(body) / MIN_BYTES_PER_SECOND, clock() - began, UPLOAD_SECONDS - GRACE_SECONDS)
                deadline.reschedule(began + earned + GRACE_SECONDS)
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, "The body stalled, or came too slowly.", {"Connection": "close"}) from error
    return bytes(body)


def body_within(limit: int) -> Any:
    """A dependency, for a route whose body is a file."""

    async def body(request: Request) -> bytes:
        return await read_body(request, limit)

    return Depends(body)


class JsonRoute(APIRoute):
    """FastAPI would read a body of any size before it asks who sent it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        if self.body_field is None:
            return handler

        async def limited(request: Request) -> Response:
            request._body = await read_body(request, MAX_JSON_BYTES)
            return await handler(request)

        return limited
