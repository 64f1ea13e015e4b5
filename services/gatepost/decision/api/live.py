"""Decisions as they happen, read from the database so that every replica sees every gate."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from sqlmodel import select

from gatepost.application.service import DecisionService
from gatepost.decision.context import Service, api_router, returns
from gatepost.platform.errors import Unavailable
from gatepost.storage.decisions import as_decision
from gatepost.storage.tables import DecisionRow

router = api_router("decisions")
POLL_SECONDS, STREAM_SECONDS = 0.25, 20
OVERLAP = timedelta(seconds=3)
"""Rows commit a little after the time that they carry."""


def _changed_lately(service: DecisionService) -> dict[tuple[UUID, datetime], DecisionRow]:
    with service.database.transaction() as session:
        query = select(DecisionRow).where(DecisionRow.changed >= datetime.now(UTC) - OVERLAP).order_by("changed")
        return {(row.id, row.changed): row for row in session.exec(query)}


@router.get("/live", **returns("text/event-stream"))
async def live(request: Request, service: Service) -> Response:
    """Server-sent `decision` events, each time one changes.

    The stream ends after 20 seconds, so that the caller is checked again; browsers reconnect by themselves. It begins
    with the changes of the last three seconds.
    """

    async def events() -> AsyncIterator[str]:
        yield "retry: 200\n\n"
        ends, sent = time.monotonic() + STREAM_SECONDS, set[tuple[UUID, datetime]]()
        with suppress(Unavailable):
            while time.monotonic() < ends and not request.app.state.stopping:
                rows = await asyncio.to_thread(_changed_lately, service)
                for key in (key for key in rows if key not in sent):
                    yield f"event: decision\ndata: {as_decision(rows[key]).model_dump_json()}\n\n"
                sent = set(rows)
                await asyncio.sleep(POLL_SECONDS)

    return StreamingResponse(events(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
