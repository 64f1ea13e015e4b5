from fastapi import APIRouter, Request, Response

from gatepost.auth import users
from gatepost.decision.console.rendering import Renderer
from gatepost.decision.context import Store
from gatepost.web.auth import COOKIE, CurrentCaller

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
def sign_in_page(request: Request, session: Store) -> Response:
    return Renderer(request, None)("sign_in", no_users=not users.all_users(session))


@router.post("/sign-out", status_code=204)
def sign_out(_: CurrentCaller, request: Request, response: Response, session: Store) -> None:
    users.sign_out(session, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)
