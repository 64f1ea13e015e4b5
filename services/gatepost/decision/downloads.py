"""Files that staff fetch."""

from collections.abc import Iterable

from fastapi import Response
from fastapi.responses import StreamingResponse

from gatepost.application.registry.sheet import csv_lines


def csv_download(name: str, rows: Iterable[Iterable[object]]) -> Response:
    def chunks() -> Iterable[str]:
        lines = csv_lines(rows)
        while chunk := "".join(line for _, line in zip(range(1000), lines, strict=False)):
            yield chunk

    return StreamingResponse(
        chunks(), headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type="text/csv"
    )


def jpeg(data: bytes) -> Response:
    return Response(data, media_type="image/jpeg")
