"""Splits a multipart form into its parts."""

from dataclasses import dataclass

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from gatepost.vision.picture import BadPicture, PictureTooLarge

MAX_PARTS = 32
"""The most parts in a form. Chosen by judgement."""


@dataclass
class Part:
    """One part of a multipart form."""

    headers: bytes = b""
    """The values of its headers, run together."""
    data: bytes = b""


def form_parts(body: bytes, content_type: str) -> list[Part] | None:
    """The parts of a body, or None if it is not multipart.

    They stay bytes, since cameras leave out the file name that tells a file from text.
    """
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
