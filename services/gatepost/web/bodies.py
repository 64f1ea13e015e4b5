"""Request bodies, within limits of size and time."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

UPLOAD_SECONDS, MAX_JSON_BYTES = 30, 100_000


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"The body is over the limit of {limit / 10**6:g} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"The body did not arrive whole within {UPLOAD_SECONDS} seconds.") from error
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
