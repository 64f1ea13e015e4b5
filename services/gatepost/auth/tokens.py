"""Keys and session tokens, which are random and are stored only as hashes."""

import hashlib
import secrets

TOKEN_BYTES = 32
"""The random bytes in a key or a session token. It matches the 256 bits of the hash that is stored."""


def new_key() -> str:
    return "gp_" + secrets.token_urlsafe(TOKEN_BYTES)


def new_session_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def token_digest(token: str) -> str:
    """Returns the hash under which a token is stored."""
    # A token is 256 random bits, so a slow hash would add nothing but delay to every frame.
    return hashlib.sha256(token.encode()).hexdigest()


def key_id(digest: str) -> str:
    """Returns the short id by which a stored key is listed and revoked. It gives away nothing of the digest."""
    return token_digest(digest)[:8]
