"""Signing in with a key."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from gatepost.access import Caller, Role

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def signed_in(request: Request, bearer: Bearer) -> Caller:
    caller: Caller | None = await request.app.state.identify(bearer.credentials) if bearer else None
    if caller is None:
        raise HTTPException(401, "Send a valid key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"})
    return caller


Calling = Annotated[Caller, Depends(signed_in)]


def only(*roles: Role) -> Any:
    async def has_role(caller: Calling) -> None:
        if caller.role not in roles:
            raise HTTPException(403, f"This needs a key with the role {' or '.join(roles)}.")

    return Depends(has_role)
