"""Callers, their roles and the credentials with which they sign in."""

from enum import StrEnum

from pydantic import BaseModel

NAME = r"\w[\w.-]{0,63}"
"""The pattern for the name of a camera, a gate or a webhook. These names go in URLs."""
DIGEST_REALM = "gatepost"
MODE_HEADER = "Gatepost-Camera-Mode"


class Role(StrEnum):
    """What a caller may do."""

    CAMERA = "camera"
    GUARD = "guard"
    ADMIN = "admin"


class Caller(BaseModel, frozen=True):
    """A camera, user or API key that has signed in."""

    name: str
    role: Role


class Credentials(BaseModel, frozen=True):
    """What a request offers as proof of who sent it."""

    key: str = ""
    session: str = ""
    """The console's cookie."""
    digest: dict[str, str] = {}
    """The fields of an HTTP Digest header, and the request's `method`."""


class Identity(BaseModel, frozen=True):
    """The result of checking credentials: a caller, or what is needed to challenge the sender."""

    caller: Caller | None = None
    nonce: str = ""
    """The nonce for a Digest challenge, when there is no caller."""
    stale: bool = False
    """The Digest password was right, but its nonce is old or used."""
