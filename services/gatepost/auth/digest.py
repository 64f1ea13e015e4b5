"""HTTP Digest (RFC 7616, MD5 with qop=auth, which is what cameras speak)."""

import hashlib
import hmac
import secrets
from datetime import datetime, timedelta

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from gatepost.domain.access import Caller, Identity, Role
from gatepost.storage.tables import DigestUseRow, KeyRow, SiteRow

NONCE_LIFE = timedelta(minutes=5)
FIELDS = ("username", "nonce", "nc", "cnonce", "qop", "uri", "method", "response")


def _signed(session: Session, text: str) -> str:
    return f"{text}.{hmac.new(session.get_one(SiteRow, 1).secret.encode(), text.encode(), 'sha256').hexdigest()[:24]}"


def _md5(*parts: str) -> str:
    return hashlib.md5(":".join(parts).encode()).hexdigest()


def challenge(session: Session, now: datetime, stale: bool = False) -> Identity:
    """The nonce is signed rather than stored, so any replica can check it."""
    return Identity(nonce=_signed(session, f"{int(now.timestamp())}.{secrets.token_hex(6)}"), stale=stale)


def identify_by_digest(session: Session, fields: dict[str, str], now: datetime) -> Identity:
    name, nonce, count, client_nonce, qop, uri, method, response = (fields.get(each, "") for each in FIELDS)
    if not hmac.compare_digest(nonce.encode(), _signed(session, nonce.rpartition(".")[0]).encode()):
        return challenge(session, now)
    first_hashes = session.exec(select(KeyRow.digest).where(KeyRow.name == name, col(KeyRow.for_digest))).all()
    expected = (_md5(each, nonce, count, client_nonce, qop, _md5(method, uri)) for each in first_hashes)
    if not any(hmac.compare_digest(each.encode(), response.encode()) for each in expected):
        return challenge(session, now)
    if now.timestamp() - int(nonce.partition(".")[0]) > NONCE_LIFE.total_seconds():
        return challenge(session, now, stale=True)
    fresh_nonce = challenge(session, now, stale=True)
    session.add(DigestUseRow(response=response, time=now))
    try:
        session.flush()
    except IntegrityError:
        session.rollback()
        return fresh_nonce
    return Identity(caller=Caller(name=name, role=Role.CAMERA))
