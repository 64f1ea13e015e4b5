"""Staff accounts, their sessions and their attempts to sign in, in the database."""

from datetime import datetime

from sqlalchemy import delete
from sqlmodel import col, or_, select

from gatepost.domain.access import Role
from gatepost.domain.accounts import SignInAttempt, User, listed_gates
from gatepost.storage.database import Transaction
from gatepost.storage.tables import SessionRow, SignInRow, UserRow


def find_user(transaction: Transaction, name: str) -> User | None:
    row = transaction.get(UserRow, name)
    return User(**row.model_dump()) if row else None


def all_users(transaction: Transaction) -> list[User]:
    return [User(**row.model_dump()) for row in transaction.exec(select(UserRow).order_by("name"))]


def lock_admins(transaction: Transaction) -> list[str]:
    """Locks the admins' accounts until the transaction ends, and returns their names."""
    return list(transaction.exec(select(UserRow.name).where(UserRow.role == Role.ADMIN).with_for_update()))


def find_by_subject(transaction: Transaction, subject: str) -> User | None:
    row = transaction.exec(select(UserRow).where(UserRow.subject == subject)).first()
    return User(**row.model_dump()) if row else None


def lock_user(transaction: Transaction, name: str) -> User | None:
    """Locks a user until the transaction ends, so that one change cannot undo another."""
    row = transaction.get(UserRow, name, with_for_update=True)
    return User(**row.model_dump()) if row else None


def save_user(transaction: Transaction, user: User) -> None:
    transaction.merge(UserRow(**user.model_dump(exclude={"gates"}), gates=listed_gates(user.gates)))


def delete_user(transaction: Transaction, name: str) -> None:
    delete_sessions_of(transaction, name)
    transaction.exec(delete(UserRow).where(col(UserRow.name) == name))


def add_session(transaction: Transaction, digest: str, user: str, expires: datetime) -> None:
    transaction.add(SessionRow(digest=digest, user=user, expires=expires))


def session_user(transaction: Transaction, digest: str, now: datetime) -> User | None:
    """Returns the user whose session this is, unless it has expired."""
    row = transaction.get(SessionRow, digest)
    return find_user(transaction, row.user) if row and row.expires > now else None


def delete_session(transaction: Transaction, digest: str) -> None:
    transaction.exec(delete(SessionRow).where(col(SessionRow.digest) == digest))


def delete_sessions_of(transaction: Transaction, user: str, but: str = "") -> None:
    transaction.exec(delete(SessionRow).where(col(SessionRow.user) == user, col(SessionRow.digest) != but))


def add_attempt(transaction: Transaction, attempt: SignInAttempt) -> None:
    transaction.add(SignInRow(**dict(attempt)))


def related_attempts(transaction: Transaction, user: str, address: str | None, since: datetime) -> list[SignInAttempt]:
    """Returns the recent attempts at this name's hash, or from this address."""
    related = or_(SignInRow.user == user, SignInRow.address == address)
    rows = transaction.exec(select(SignInRow).where(related, SignInRow.time > since))
    return [SignInAttempt(user=row.user, address=row.address, time=row.time) for row in rows]


def delete_attempts_at(transaction: Transaction, user: str) -> None:
    transaction.exec(delete(SignInRow).where(col(SignInRow.user) == user))


def delete_attempts_like(transaction: Transaction, attempt: SignInAttempt) -> None:
    """Deletes the attempts that share both this one's name and its address."""
    same = col(SignInRow.user) == attempt.user, col(SignInRow.address) == attempt.address
    transaction.exec(delete(SignInRow).where(*same))
