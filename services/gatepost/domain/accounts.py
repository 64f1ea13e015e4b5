"""Keys and staff accounts."""

from datetime import datetime

from gatepost.domain.access import Role
from gatepost.domain.frozen import Frozen


class Key(Frozen):
    """A key as it is listed for an admin, without its secret."""

    id: str
    name: str
    role: Role
    for_digest: bool
    created: datetime


class StoredKey(Frozen):
    """A key as it is stored, under the hash of its secret."""

    digest: str
    name: str
    role: Role
    created: datetime
    for_digest: bool = False
    """Whether it is a camera's password for HTTP Digest."""


class User(Frozen):
    """A member of staff who can sign in to the console."""

    name: str
    role: Role
    password_hash: str


class SignInAttempt(Frozen):
    """An attempt to sign in that has not succeeded."""

    user: str
    """A hash of the name that was typed."""
    address: str
    time: datetime
