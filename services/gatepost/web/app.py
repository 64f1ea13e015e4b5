"""What the gateway's and the staff's HTTP servers share."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter, Depends, FastAPI

from gatepost.access import Credentials, Identity
from gatepost.errors import Unavailable
from gatepost.web.auth import signed_in
from gatepost.web.problems import answer_errors_as_problems


def create_app(
    routers: list[APIRouter],
    identify: Callable[[Credentials], Awaitable[Identity]],
    ready: Callable[[], Awaitable[bool]],
) -> FastAPI:
    """No router's route can be reached without a key."""
    app = FastAPI(title="Gatepost", openapi_url=None)
    app.state.identify = identify
    answer_errors_as_problems(app)
    for router in routers:
        app.include_router(router, dependencies=[Depends(signed_in)])

    @app.get("/healthz")
    async def alive() -> dict[str, str]:
        return {"status": "alive"}

    @app.get("/readyz")
    async def can_judge() -> dict[str, str]:
        if not await ready():
            raise Unavailable("A model is not ready.")
        return {"status": "ready"}

    return app
