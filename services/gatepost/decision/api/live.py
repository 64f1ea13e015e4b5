"""The route for the live feed. It reads from the database, so that every replica sees every gate."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from gatepost.application.decisions import recent_changes
from gatepost.decision.context import CurrentSite, api_router, returns
from gatepost.decision.permissions import needs
from gatepost.domain.access import Permission
from gatepost.platform.errors import Unavailable
from gatepost.web.auth import CurrentCaller

router = api_router("decisions")
POLL_SECONDS = 0.25
"""How often the database is asked for changes. Chosen by judgement."""
STREAM_SECONDS = 20
"""How long one stream lasts before its caller is checked again. Chosen by judgement."""


@router.get("/live", dependencies=needs(Permission.READ_DECISIONS), **returns("text/event-stream"))
async def live(request: Request, site: CurrentSite, caller: CurrentCaller) -> Response:
    """Streams a server-sent `decision` event each time a decision changes.

    The stream ends after 20 seconds, so that the caller is checked again; browsers reconnect by themselves. It begins
    with the changes of the last three seconds.
    """

    async def events() -> AsyncIterator[str]:
        yield "retry: 200\n\n"
        ends, sent = time.monotonic() + STREAM_SECONDS, set[tuple[UUID, datetime]]()
        with suppress(Unavailable):
            while time.monotonic() < ends and not request.app.state.stopping:
                changes = await asyncio.to_thread(recent_changes, site)
                for key in (key for key in changes if key not in sent and caller.has_gate(changes[key].gate)):
                    yield f"event: decision\ndata: {changes[key].model_dump_json()}\n\n"
                sent = set(changes)
                await asyncio.sleep(POLL_SECONDS)

    return StreamingResponse(events(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
