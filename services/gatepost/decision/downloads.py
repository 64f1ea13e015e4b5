"""Responses that are files."""

from collections.abc import Iterable

from fastapi import Response
from fastapi.responses import StreamingResponse

from gatepost.application.spreadsheets.sheet import csv_lines

CHUNK_LINES = 1000
"""How many lines of CSV are sent at a time. Chosen by judgement."""


def download(name: str, chunks: Iterable[str | bytes], kind: str) -> Response:
    return StreamingResponse(chunks, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=kind)


def csv_download(name: str, rows: Iterable[Iterable[object]]) -> Response:
    """Streams rows as a CSV attachment."""

    def chunks() -> Iterable[str]:
        lines = csv_lines(rows)
        while chunk := "".join(line for _, line in zip(range(CHUNK_LINES), lines, strict=False)):
            yield chunk

    return download(name, chunks(), "text/csv")


def jpeg(data: bytes) -> Response:
    return Response(data, media_type="image/jpeg")
