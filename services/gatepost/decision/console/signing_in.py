"""The sign-in page, and the route for signing out."""

from fastapi import APIRouter, Request, Response

from gatepost.application import accounts, authentication
from gatepost.decision.console.rendering import Renderer
from gatepost.decision.context import CurrentSite
from gatepost.web.auth import COOKIE, CurrentCaller

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
def sign_in_page(request: Request, site: CurrentSite) -> Response:
    return Renderer(request, None)("sign_in", no_users=not accounts.list_users(site))


@router.post("/sign-out", status_code=204)
def sign_out(_: CurrentCaller, request: Request, response: Response, site: CurrentSite) -> None:
    authentication.sign_out(site, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)
