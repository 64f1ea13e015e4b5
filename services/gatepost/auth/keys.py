"""Keys, stored only as hashes."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import bindparam
from sqlmodel import Session, select

from gatepost.domain.access import DIGEST_REALM, Caller, Role
from gatepost.platform.errors import NotFound, UserError
from gatepost.storage.audit import COMMAND_LINE, audit
from gatepost.storage.prepared import run
from gatepost.storage.site_settings import ensure_camera
from gatepost.storage.tables import KeyRow

_OWNER = select(KeyRow.name, KeyRow.role).where(KeyRow.digest == bindparam("digest"))


def token_digest(key: str) -> str:
    # A key is 256 random bits, so a slow hash would add nothing but delay to every frame.
    return hashlib.sha256(key.encode()).hexdigest()


def create_key(session: Session, name: str, role: Role, by: str = COMMAND_LINE) -> str:
    if not name.strip() or not name.isprintable() or len(name) > 64:
        raise UserError("A key's name must be 1 to 64 printable characters.")
    if role is Role.CAMERA:
        ensure_camera(session, name, by)
    key = "gp_" + secrets.token_urlsafe(32)
    session.add(KeyRow(digest=token_digest(key), name=name, role=role, created=datetime.now(UTC)))
    audit(session, by, "key.created", name, role)
    return key


def create_digest_password(session: Session, camera: str, by: str = COMMAND_LINE) -> str:
    """Short enough for a camera's password field. The user name is the camera's."""
    ensure_camera(session, camera, by)
    password = secrets.token_hex(12)
    first_hash = hashlib.md5(f"{camera}:{DIGEST_REALM}:{password}".encode()).hexdigest()
    session.add(KeyRow(digest=first_hash, name=camera, role=Role.CAMERA, created=datetime.now(UTC), for_digest=True))
    audit(session, by, "key.created", camera, "Digest")
    return password


def key_id(row: KeyRow) -> str:
    return token_digest(row.digest)[:8]


def identify(session: Session, key: str) -> Caller | None:
    row = run(session, _OWNER, digest=token_digest(key)).first()
    return Caller(name=row.name, role=Role(row.role)) if row else None


def all_keys(session: Session) -> Sequence[KeyRow]:
    return session.exec(select(KeyRow).order_by("name", "created")).all()


def revoke_key(session: Session, wanted: str, by: str = COMMAND_LINE) -> None:
    row = next((row for row in all_keys(session) if key_id(row) == wanted), None)
    if row is None:
        raise NotFound(f"No key has the id {wanted!r}.")
    session.delete(row)
    audit(session, by, "key.revoked", row.name, row.role)
