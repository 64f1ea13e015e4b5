"""Staff passwords, hashed with Argon2."""

import secrets
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

_HASHER = PasswordHasher()


def hash_password(password: str) -> str:
    return _HASHER.hash(password)


@cache
def _dummy_hash() -> str:
    return _HASHER.hash(secrets.token_hex())


def password_matches(password_hash: str | None, password: str) -> bool:
    """Checks a password. Without a hash it checks a dummy, so an unknown name takes as long as a wrong password."""
    try:
        return _HASHER.verify(_dummy_hash() if password_hash is None else password_hash, password)
    except VerifyMismatchError:
        return False
