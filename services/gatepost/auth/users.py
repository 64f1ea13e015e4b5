"""Staff accounts and their sessions."""

import re
import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import delete
from sqlmodel import Session, col, or_, select

from gatepost.auth.keys import token_digest
from gatepost.domain.access import NAME, Caller, Role
from gatepost.platform.errors import Conflict, NotFound, TooManyAttempts, UserError
from gatepost.storage.audit import audit
from gatepost.storage.database import Database
from gatepost.storage.tables import SessionRow, SignInRow, UserRow

MIN_PASSWORD_LENGTH, SESSION_LIFE = 12, timedelta(hours=13)
ATTEMPTS_COUNT_FOR = timedelta(minutes=15)
ATTEMPTS_AT_ONE_NAME, ATTEMPTS_IN_ALL = 5, 30
"""From one address. The wider limit also holds for one name from anywhere, which a guard is unlikely to meet."""
_HASHER = PasswordHasher()


def _check_an_admin_remains(session: Session, user: UserRow) -> None:
    admins = session.exec(select(UserRow.name).where(UserRow.role == Role.ADMIN).with_for_update()).all()
    if list(admins) == [user.name]:
        raise Conflict("This is the only admin. Add another first.")


def set_user(session: Session, name: str, role: Role, password: str | None, by: str) -> None:
    """Creates or changes one. A new password ends that user's sessions."""
    if not re.fullmatch(NAME, name) or role is Role.CAMERA:
        raise UserError("A user is a guard or an admin, with a name of letters, digits, '.', '_' and '-'.")
    user = session.get(UserRow, name.casefold())
    if len(password or "") < MIN_PASSWORD_LENGTH and (password is not None or user is None):
        raise UserError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
    if user and role is not Role.ADMIN:
        _check_an_admin_remains(session, user)
    user = user or UserRow(name=name.casefold(), role=role, password_hash="")
    user.role = role
    if password:
        user.password_hash = _HASHER.hash(password)
        session.exec(delete(SessionRow).where(col(SessionRow.user) == user.name))
    session.add(user)
    audit(session, by, "user.set", user.name, f"{role}{', with a new password' * bool(password)}")


def remove_user(session: Session, name: str, by: str) -> None:
    if (user := session.get(UserRow, name.casefold())) is None:
        raise NotFound(f"There is no user named {name!r}.")
    _check_an_admin_remains(session, user)
    session.exec(delete(SessionRow).where(col(SessionRow.user) == user.name))
    session.delete(user)
    audit(session, by, "user.removed", user.name)


def all_users(session: Session) -> list[Caller]:
    return [Caller(name=row.name, role=Role(row.role)) for row in session.exec(select(UserRow).order_by("name"))]


@cache
def _nobodys_hash() -> str:
    """So that an unknown name takes as long as a wrong password."""
    return _HASHER.hash(secrets.token_hex())


def _count_attempt(session: Session, name: str, address: str, now: datetime) -> None:
    """Counted before the password is checked, so that guesses sent at once cannot outrun the limit."""
    session.add(SignInRow(user=name, address=address, time=now))
    related = or_(SignInRow.user == name, SignInRow.address == address)
    recent = session.exec(select(SignInRow).where(related, SignInRow.time > now - ATTEMPTS_COUNT_FOR)).all()
    at_name, from_here = sum(each.user == name for each in recent), sum(each.address == address for each in recent)
    if at_name + from_here - len(recent) > ATTEMPTS_AT_ONE_NAME or max(at_name, from_here) > ATTEMPTS_IN_ALL:
        raise TooManyAttempts("Too many attempts. Try again in 15 minutes.")


def sign_in(database: Database, name: str, password: str, address: str, now: datetime) -> str | None:
    """Returns a session's token."""
    name = name.strip().casefold()
    # People type their password where the name goes, so an attempt keeps only a hash of it.
    with database.transaction() as session:
        _count_attempt(session, token_digest(name), address, now)
        user = session.get(UserRow, name)
    with suppress(VerifyMismatchError):
        if _HASHER.verify(user.password_hash if user else _nobodys_hash(), password):
            token = secrets.token_urlsafe(32)
            with database.transaction() as session:
                session.exec(
                    delete(SignInRow).where(
                        col(SignInRow.user) == token_digest(name), col(SignInRow.address) == address
                    )
                )
                session.add(SessionRow(digest=token_digest(token), user=name, expires=now + SESSION_LIFE))
                audit(session, name, "user.signed_in", name, address)
            return token
    return None


def sign_out(session: Session, token: str) -> None:
    session.exec(delete(SessionRow).where(col(SessionRow.digest) == token_digest(token)))


def identify(session: Session, token: str, now: datetime) -> Caller | None:
    row = session.get(SessionRow, token_digest(token))
    user = session.get(UserRow, row.user) if row and row.expires > now else None
    return Caller(name=user.name, role=Role(user.role)) if user else None
