"""A request's body, within limits, and the parts of a multipart form."""

import asyncio
from dataclasses import dataclass

from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from gatepost.vision.picture import (
    MAX_BYTES,
    TOO_MANY_BYTES,
    BadPicture,
    PictureTooLarge,
)

MAX_PARTS, UPLOAD_SECONDS = 32, 30


async def read_body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise PictureTooLarge(TOO_MANY_BYTES)
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise PictureTooLarge(TOO_MANY_BYTES)
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"The picture did not arrive whole within {UPLOAD_SECONDS} seconds.") from error
    return bytes(body)


@dataclass
class Part:
    headers: bytes = b""
    """Their values, run together."""
    data: bytes = b""


def form_parts(body: bytes, content_type: str) -> list[Part] | None:
    """None unless it is multipart. As bytes, since cameras leave out the file name that tells a file from text."""
    kind, options = parse_options_header(content_type)
    if not kind.lower().startswith(b"multipart/"):
        return None
    if not options.get(b"boundary"):
        raise BadPicture("The form's Content-Type names no boundary.")
    parts: list[tuple[bytearray, bytearray]] = []

    def begin() -> None:
        if len(parts) == MAX_PARTS:
            raise PictureTooLarge(f"The form is over the limit of {MAX_PARTS} parts.")
        parts.append((bytearray(), bytearray()))

    try:
        MultipartParser(
            options[b"boundary"],
            {
                "on_part_begin": begin,
                "on_header_value": lambda data, start, end: parts[-1][0].extend(data[start:end]),
                "on_part_data": lambda data, start, end: parts[-1][1].extend(data[start:end]),
            },
        ).write(body)
    except FormParserError as error:
        raise BadPicture(f"The multipart form is malformed: {error}") from error
    return [Part(bytes(headers), bytes(data)) for headers, data in parts]
