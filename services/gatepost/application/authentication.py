"""Use cases for signing in and out, and for finding out who is calling."""

from datetime import datetime, timedelta

from gatepost.application.site import Site
from gatepost.auth import digest
from gatepost.auth.passwords import password_matches
from gatepost.auth.tokens import key_id, new_session_token, token_digest
from gatepost.domain.access import Caller, Credentials, Identity, Role
from gatepost.domain.accounts import SignInAttempt
from gatepost.platform.errors import TooManyAttempts
from gatepost.storage import keys, users
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.site import site_secret

SESSION_LIFE = timedelta(hours=13)
"""How long a console session lasts, which covers a twelve-hour shift. Chosen by judgement."""
ATTEMPT_WINDOW = timedelta(minutes=15)
"""How long a failed attempt to sign in counts against the limits below. Chosen by judgement."""
MAX_ATTEMPTS_AT_ONE_NAME = 5
"""The most attempts at one name from one address. Chosen by judgement."""
MAX_ATTEMPTS_IN_ALL = 30
"""The most attempts from one address at any names, or at one name from anywhere. Chosen by judgement."""


def identify(site: Site, credentials: Credentials) -> Identity:
    """Finds who a session, a Digest header or a key belongs to. For an unknown camera it makes a Digest challenge."""
    with site.transaction() as transaction:
        if credentials.session:
            user = users.session_user(transaction, token_digest(credentials.session), site.clock())
            return Identity(caller=Caller(name=user.name, role=user.role) if user else None)
        if credentials.digest:
            return _identify_by_digest(transaction, digest.Authorization.of(credentials.digest), site.clock())
        if caller := keys.key_owner(transaction, hashed := token_digest(credentials.key)):
            return Identity(caller=caller.model_copy(update={"key": key_id(hashed)}))
        return Identity(nonce=digest.new_nonce(site_secret(transaction), site.clock()))


def _identify_by_digest(transaction: Transaction, header: digest.Authorization, now: datetime) -> Identity:
    secret = site_secret(transaction)
    if not (header.has_our_nonce(secret) and header.matches(keys.digest_password_hashes(transaction, header.username))):
        return Identity(nonce=digest.new_nonce(secret, now))
    if header.is_stale(now) or not keys.claim_digest_response(transaction, header.response, now):
        return Identity(nonce=digest.new_nonce(secret, now), stale=True)
    return Identity(caller=Caller(name=header.username, role=Role.CAMERA))


def _count_attempt(transaction: Transaction, attempt: SignInAttempt) -> None:
    """Counts an attempt before its password is checked, so that guesses sent at once cannot outrun the limit."""
    users.add_attempt(transaction, attempt)
    recent = users.related_attempts(transaction, attempt, attempt.time - ATTEMPT_WINDOW)
    at_name = sum(each.user == attempt.user for each in recent)
    from_here = sum(each.address == attempt.address for each in recent)
    if at_name + from_here - len(recent) > MAX_ATTEMPTS_AT_ONE_NAME or max(at_name, from_here) > MAX_ATTEMPTS_IN_ALL:
        raise TooManyAttempts("Too many attempts. Try again in 15 minutes.")


def sign_in(site: Site, name: str, password: str, address: str) -> str | None:
    """Starts a session and returns its token, or None if the name or the password is wrong."""
    name = name.strip().casefold()
    # People type their password where the name goes, so an attempt keeps only a hash of it.
    attempt = SignInAttempt(user=token_digest(name), address=address, time=site.clock())
    with site.transaction() as transaction:
        _count_attempt(transaction, attempt)
        user = users.find_user(transaction, name)
    if not password_matches(user.password_hash if user else None, password):
        return None
    token = new_session_token()
    with site.transaction() as transaction:
        users.delete_attempts_like(transaction, attempt)
        users.add_session(transaction, token_digest(token), name, attempt.time + SESSION_LIFE)
        audit(transaction, name, "user.signed_in", name, address)
    return token


def sign_out(site: Site, token: str) -> None:
    with site.transaction() as transaction:
        users.delete_session(transaction, token_digest(token))
