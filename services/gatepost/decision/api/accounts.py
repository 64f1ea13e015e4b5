"""Users, keys and signing in."""

import threading
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from gatepost.auth import keys, users
from gatepost.decision.context import Service, Store, api_router
from gatepost.decision.fields import Text
from gatepost.domain.access import Caller, Role
from gatepost.domain.rules.site import Name
from gatepost.web.auth import COOKIE, CurrentCaller
from gatepost.web.bodies import JsonRoute
from gatepost.web.problems import RETRY_SOON

router = api_router("accounts", for_admins=True)
sessions = APIRouter(route_class=JsonRoute, include_in_schema=False)
# Each check of a password takes 64 MB.
_checking = threading.BoundedSemaphore(4)


class Account(BaseModel, extra="forbid"):
    role: Literal["guard", "admin"]
    password: Annotated[Text, Field(description="Leave it out to keep the present one")] | None = None


class NewKey(BaseModel, extra="forbid"):
    name: Text
    role: Role
    for_digest: bool = Field(False, strict=True, description="A camera's password for HTTP Digest in place of a key")


class Key(BaseModel):
    id: str
    name: str
    role: Role
    for_digest: bool
    created: datetime


class Secret(BaseModel):
    secret: str
    """Shown this once."""


class SignIn(BaseModel):
    name: Text
    password: Text


@router.get("/users")
def list_users(session: Store) -> list[Caller]:
    return users.all_users(session)


@router.put("/users/{name}", status_code=204)
def set_user(name: Name, account: Account, caller: CurrentCaller, session: Store) -> None:
    """Creates or changes one. A new password ends that user's sessions."""
    users.set_user(session, name, Role(account.role), account.password, caller.name)


@router.delete("/users/{name}", status_code=204)
def remove_user(name: Name, caller: CurrentCaller, session: Store) -> None:
    users.remove_user(session, name, caller.name)


@router.get("/keys")
def list_keys(session: Store) -> list[Key]:
    return [Key(id=keys.key_id(row), **row.model_dump(exclude={"digest"})) for row in keys.all_keys(session)]


@router.post("/keys", status_code=201)
def create_key(new: NewKey, caller: CurrentCaller, session: Store) -> Secret:
    """A camera's first key creates the camera."""
    if new.for_digest and new.role is Role.CAMERA:
        return Secret(secret=keys.create_digest_password(session, new.name, caller.name))
    return Secret(secret=keys.create_key(session, new.name, new.role, caller.name))


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(key_id: str, caller: CurrentCaller, session: Store) -> None:
    keys.revoke_key(session, key_id, caller.name)


@sessions.post("/sign-in", status_code=204)
def sign_in(attempt: SignIn, request: Request, response: Response, service: Service) -> None:
    """Only a JSON body is read, which a page on another site cannot send."""
    if not _checking.acquire(blocking=False):
        raise HTTPException(429, "Too many people are signing in. Try again.", RETRY_SOON)
    try:
        address = request.client.host if request.client else ""
        token = users.sign_in(service.database, attempt.name, attempt.password, address, service.clock())
    finally:
        _checking.release()
    if token is None:
        raise HTTPException(401, "The name or the password is wrong.")
    life, secure = int(users.SESSION_LIFE.total_seconds()), request.url.scheme == "https"
    response.set_cookie(COOKIE, token, life, httponly=True, samesite="lax", secure=secure)
