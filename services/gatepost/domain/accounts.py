"""Keys and staff accounts."""

from collections.abc import Collection
from datetime import datetime

from pydantic import Field

from gatepost.domain.access import Gates, Permission, Role
from gatepost.domain.frozen import Frozen

STAFF_ROLES = (Role.VIEWER, Role.GUARD, Role.ADMIN)
"""The roles that a user can have, from the least to the most."""
SCOPES = {
    Permission.READ_DECISIONS: "Read decisions, their pictures and who is on site",
    Permission.ANSWER_DECISIONS: "Answer reviews, which opens barriers",
    Permission.MARK_DECISIONS: "Mark decisions right or wrong",
    Permission.OPEN_GATES: "Open a gate once",
    Permission.HOLD_GATES: "Hold a gate open",
    Permission.ISSUE_PASSES: "Issue and withdraw visitor passes",
    Permission.READ_REGISTRY: "Read the registry",
    Permission.CHANGE_REGISTRY: "Change and sync the registry",
    Permission.READ_ALARMS: "Read alarms",
    Permission.ACKNOWLEDGE_ALARMS: "Acknowledge alarms",
    Permission.READ_REPORTS: "Read reports",
    Permission.READ_AUDIT: "Read the audit trail",
    Permission.PERSONAL_DATA: "Export or erase a person's data",
}
"""The permissions that a key can be given as scopes, in words."""


def listed_gates(gates: Gates) -> list[str] | None:
    return None if gates is None else sorted(gates)


def gates_in_words(gates: Collection[str] | None) -> str:
    return "all gates" if gates is None else ", ".join(sorted(gates)) or "no gate"


class Key(Frozen):
    """A key as it is listed for an admin, without its secret."""

    id: str
    name: str
    role: Role
    for_digest: bool
    created: datetime
    scopes: list[Permission]
    gates: list[str] | None
    """The gates to which it is limited, or null for all."""


class StoredKey(Frozen):
    """A key as it is stored, under the hash of its secret."""

    digest: str
    name: str
    role: Role
    created: datetime
    for_digest: bool = False
    """Whether it is a camera's password for HTTP Digest."""
    scopes: frozenset[Permission] = frozenset()
    gates: Gates = None


class User(Frozen):
    """A member of staff who can sign in to the console."""

    name: str
    role: Role
    password_hash: str = ""
    gates: Gates = None
    subject: str | None = None
    """Who they are to the single sign-on provider. Such a user has no password."""


class Account(Frozen):
    """A user as they are listed for an admin."""

    name: str
    role: Role
    gates: list[str] | None
    """The gates to which they are limited, or null for all."""
    single_sign_on: bool
    locked_out: bool
    """Whether wrong passwords have locked them out, at one address or at all."""
    keys: list[Key]
    """The keys of the same name, which work without the user."""


class Flow(Frozen):
    """What must be remembered of a sign-in while the browser is at the single sign-on provider."""

    state: str = Field(pattern="^[A-Za-z0-9]+$")
    nonce: str = Field(min_length=1)
    code_verifier: str


class Person(Frozen):
    """Someone as the single sign-on provider describes them."""

    subject: str
    """The provider's issuer and its lasting id for them."""
    name: str
    groups: list[str]


class SignInAttempt(Frozen):
    """An attempt to sign in that has not succeeded."""

    user: str
    """A hash of the name that was typed."""
    address: str
    time: datetime
