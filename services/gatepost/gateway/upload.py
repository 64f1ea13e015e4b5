"""The picture in a request: the body itself, or the largest one in a multipart form."""

import asyncio
from contextlib import suppress

from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from gatepost.vision.picture import (
    MAX_BYTES,
    TOO_MANY_BYTES,
    BadPicture,
    PictureTooLarge,
    Pixels,
    UnknownFormat,
    decode,
    open_picture,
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


def picture_in(body: bytes, content_type: str) -> Pixels:
    kind, options = parse_options_header(content_type)
    if not kind.lower().startswith(b"multipart/"):
        return decode(body)
    pictures = []
    for part in filter(None, _parts(body, options.get(b"boundary", b""))):
        with suppress(UnknownFormat):
            width, height = open_picture(part).size
            pictures.append((width * height, part))
    if not pictures:
        raise UnknownFormat("The form holds no JPEG, PNG or WebP picture.")
    return decode(max(pictures)[1])


def _parts(body: bytes, boundary: bytes) -> list[bytes]:
    """As bytes, since cameras leave out the file name by which a form parser tells a file from text."""
    parts: list[bytearray] = []

    def begin() -> None:
        if len(parts) == MAX_PARTS:
            raise PictureTooLarge(f"The form is over the limit of {MAX_PARTS} parts.")
        parts.append(bytearray())

    def add(data: bytes, start: int, end: int) -> None:
        parts[-1] += data[start:end]

    if not boundary:
        raise BadPicture("The form's Content-Type names no boundary.")
    try:
        MultipartParser(boundary, {"on_part_begin": begin, "on_part_data": add}).write(body)
    except FormParserError as error:
        raise BadPicture(f"The multipart form is malformed: {error}") from error
    return [bytes(part) for part in parts]
