"""Routes for users, keys and signing in."""

import threading
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from gatepost.application import accounts, authentication
from gatepost.decision.context import CurrentSite, api_router
from gatepost.decision.fields import Text
from gatepost.domain.access import Caller, Role
from gatepost.domain.accounts import Key
from gatepost.domain.rules.site import Name
from gatepost.web.auth import COOKIE, CurrentCaller
from gatepost.web.bodies import JsonRoute
from gatepost.web.problems import RETRY_SOON

router = api_router("accounts")
sessions = APIRouter(route_class=JsonRoute, include_in_schema=False)
MAX_PASSWORD_CHECKS = 4
"""How many passwords are checked at once, since each check takes 64 MB. Chosen by judgement."""
_checking = threading.BoundedSemaphore(MAX_PASSWORD_CHECKS)


class Account(BaseModel, extra="forbid"):
    """A user's role and password."""

    role: Literal["guard", "admin"]
    password: Annotated[Text, Field(description="Leave it out to keep the present one")] | None = None


class NewKey(BaseModel, extra="forbid"):
    """A request for a key."""

    name: Text
    role: Role
    for_digest: bool = Field(False, strict=True, description="A camera's password for HTTP Digest in place of a key")


class Secret(BaseModel):
    """A new key or Digest password."""

    secret: str
    """Shown this once."""


class SignIn(BaseModel):
    """The name and password that someone signs in with."""

    name: Text
    password: Text


@router.get("/users")
def list_users(site: CurrentSite) -> list[Caller]:
    return accounts.list_users(site)


@router.put("/users/{name}", status_code=204)
def set_user(name: Name, account: Account, caller: CurrentCaller, site: CurrentSite) -> None:
    """Creates or changes a user. A new password ends that user's sessions."""
    accounts.set_user(site, name, Role(account.role), account.password, caller.by)


@router.delete("/users/{name}", status_code=204)
def remove_user(name: Name, caller: CurrentCaller, site: CurrentSite) -> None:
    accounts.remove_user(site, name, caller.by)


@router.get("/keys")
def list_keys(site: CurrentSite) -> list[Key]:
    return accounts.list_keys(site)


@router.post("/keys", status_code=201)
def create_key(new: NewKey, caller: CurrentCaller, site: CurrentSite) -> Secret:
    """Creates a key. A camera's first key creates the camera."""
    if new.for_digest and new.role is Role.CAMERA:
        return Secret(secret=accounts.create_digest_password(site, new.name, caller.by))
    return Secret(secret=accounts.create_key(site, new.name, new.role, caller.by))


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(key_id: str, caller: CurrentCaller, site: CurrentSite) -> None:
    accounts.revoke_key(site, key_id, caller.by)


@sessions.post("/sign-in", status_code=204)
def sign_in(attempt: SignIn, request: Request, response: Response, site: CurrentSite) -> None:
    """Starts a console session. Only a JSON body is read, which a page on another site cannot send."""
    if not _checking.acquire(blocking=False):
        raise HTTPException(429, "Too many people are signing in. Try again.", RETRY_SOON)
    try:
        address = request.client.host if request.client else ""
        token = authentication.sign_in(site, attempt.name, attempt.password, address)
    finally:
        _checking.release()
    if token is None:
        raise HTTPException(401, "The name or the password is wrong.")
    life, secure = int(authentication.SESSION_LIFE.total_seconds()), request.url.scheme == "https"
    response.set_cookie(COOKIE, token, life, httponly=True, samesite="lax", secure=secure)
