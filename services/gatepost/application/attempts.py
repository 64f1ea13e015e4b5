"""The limits on guessing passwords, and the record of sign-ins that failed."""

from collections import Counter
from datetime import datetime, timedelta

from gatepost.auth.tokens import token_digest
from gatepost.domain.accounts import SignInAttempt
from gatepost.platform.errors import TooManyAttempts
from gatepost.storage import users
from gatepost.storage.audit import audit, count_recent
from gatepost.storage.database import Transaction

ATTEMPT_WINDOW = timedelta(minutes=15)
"""How long a failed attempt to sign in counts against the limits below. Chosen by judgement."""
MAX_ATTEMPTS_AT_ONE_NAME = 5
"""The most attempts at one name from one address. Chosen by judgement."""
MAX_ATTEMPTS_IN_ALL = 30
"""The most attempts from one address at any names, or at one name from anywhere. Chosen by judgement."""
MAX_FAILURES_LISTED = 20
"""The most failures that the trail takes in a day for one user, or for all unknown names. Chosen by judgement."""
STRANGER = "(not signed in)"
UNKNOWN_NAME = "(unknown name)"
FAILED = "user.sign_in_failed"


def count_attempt(transaction: Transaction, name: str, address: str, now: datetime) -> SignInAttempt:
    """Counts an attempt before its password is checked, so that guesses sent at once cannot outrun the limit."""
    # People type their password where the name goes, so an attempt keeps only a hash of it.
    attempt = SignInAttempt(user=token_digest(name), address=address, time=now)
    users.add_attempt(transaction, attempt)
    recent = users.related_attempts(transaction, attempt.user, address, now - ATTEMPT_WINDOW)
    at_name = sum(each.user == attempt.user for each in recent)
    from_here = sum(each.address == address for each in recent)
    if at_name + from_here - len(recent) > MAX_ATTEMPTS_AT_ONE_NAME or max(at_name, from_here) > MAX_ATTEMPTS_IN_ALL:
        raise TooManyAttempts("Too many attempts. Try again in 15 minutes, or ask an admin to reset your password.")
    return attempt


def is_locked_out(transaction: Transaction, name: str, now: datetime) -> bool:
    """Returns whether the attempts at this name bar another, from one address or from all."""
    recent = users.related_attempts(transaction, token_digest(name), None, now - ATTEMPT_WINDOW)
    most = max(Counter(each.address for each in recent).values(), default=0)
    return most >= MAX_ATTEMPTS_AT_ONE_NAME or len(recent) >= MAX_ATTEMPTS_IN_ALL


def end_lock_out(transaction: Transaction, name: str) -> None:
    users.delete_attempts_at(transaction, token_digest(name))


def audit_failure(transaction: Transaction, subject: str, detail: str) -> None:
    """Nothing is ever deleted from the trail, so strangers may add only so much to it."""
    listed = count_recent(transaction, FAILED, subject, timedelta(days=1))
    if listed < MAX_FAILURES_LISTED:
        last = ". Further failures are left out for up to a day" * (listed == MAX_FAILURES_LISTED - 1)
        audit(transaction, STRANGER, FAILED, subject, detail + last)
