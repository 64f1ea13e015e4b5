"""Who is calling."""

from enum import StrEnum

from pydantic import BaseModel

NAME = r"\w[\w.-]{0,63}"
"""Of a camera, a gate or a webhook, which go in URLs."""
DIGEST_REALM = "gatepost"
MODE_HEADER = "Gatepost-Camera-Mode"


class Role(StrEnum):
    CAMERA = "camera"
    GUARD = "guard"
    ADMIN = "admin"


class Caller(BaseModel, frozen=True):
    name: str
    role: Role


class Credentials(BaseModel, frozen=True):
    key: str = ""
    session: str = ""
    """The console's cookie."""
    digest: dict[str, str] = {}
    """The fields of an HTTP Digest header, and the request's `method`."""


class Identity(BaseModel, frozen=True):
    caller: Caller | None = None
    nonce: str = ""
    """For a Digest challenge, when there is no caller."""
    stale: bool = False
    """The Digest password was right, but its nonce is old or used."""
