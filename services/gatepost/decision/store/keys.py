"""Keys, stored only as hashes."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlmodel import Session, select

from gatepost.access import CAMERA_NAME, Caller, Role
from gatepost.decision.store.tables import CameraRow, KeyRow
from gatepost.errors import UserError

ID_LENGTH = 8


def _digest(key: str) -> str:
    # A key is 256 random bits, so a slow hash would add nothing but delay to every frame.
    return hashlib.sha256(key.encode()).hexdigest()


def create_key(session: Session, name: str, role: Role) -> str:
    if not name.strip() or not name.isprintable() or len(name) > 64:
        raise UserError("A key's name must be 1 to 64 printable characters.")
    if role is Role.CAMERA and not re.fullmatch(CAMERA_NAME, name):
        raise UserError("A camera's name goes in its URL: use letters, digits, '.', '_' and '-', such as north-gate.")
    if role is Role.CAMERA and session.get(CameraRow, name) is None:
        session.add(CameraRow(name=name))
    key = "gp_" + secrets.token_urlsafe(32)
    session.add(KeyRow(digest=_digest(key), name=name, role=role, created=datetime.now(UTC)))
    return key


def identify(session: Session, key: str) -> Caller | None:
    row = session.get(KeyRow, _digest(key))
    return Caller(name=row.name, role=Role(row.role)) if row else None


def all_keys(session: Session) -> Sequence[KeyRow]:
    return session.exec(select(KeyRow).order_by("name", "created")).all()


def revoke_key(session: Session, key_id: str) -> None:
    row = next((row for row in all_keys(session) if row.digest[:ID_LENGTH] == key_id), None)
    if row is None:
        raise UserError(f"No key has the id {key_id!r}. `gatepost keys list` shows them.")
    session.delete(row)
