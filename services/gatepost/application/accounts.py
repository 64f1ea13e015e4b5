"""Use cases for staff accounts and keys."""

from gatepost.application.site import Site
from gatepost.application.site_settings import ensure_camera
from gatepost.auth import digest
from gatepost.auth.passwords import hash_password
from gatepost.auth.tokens import key_id, new_key, token_digest
from gatepost.domain.access import Caller, Role
from gatepost.domain.accounts import Key, StoredKey
from gatepost.domain.naming import checked_name
from gatepost.platform.errors import Conflict, NotFound, UserError
from gatepost.storage import keys, users
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction

MIN_PASSWORD_LENGTH = 12
"""The fewest characters in a password. Chosen by judgement."""
MAX_KEY_NAME_LENGTH = 64
"""The most characters in a key's name, which is the same as in a camera's."""


def list_users(site: Site) -> list[Caller]:
    with site.transaction() as transaction:
        return [Caller(name=user.name, role=user.role) for user in users.all_users(transaction)]


def _check_an_admin_remains(transaction: Transaction, leaving: str) -> None:
    if users.lock_admins(transaction) == [leaving]:
        raise Conflict("This is the only admin. Add another first.")


def set_user(site: Site, name: str, role: Role, password: str | None, by: str) -> None:
    """Creates or changes a user. A new password ends that user's sessions."""
    if role is Role.CAMERA:
        raise UserError("A user cannot have the role of a camera.", field="role")
    name = checked_name(name).casefold()
    with site.transaction() as transaction:
        user = users.find_user(transaction, name)
        if len(password or "") < MIN_PASSWORD_LENGTH and (password is not None or user is None):
            raise UserError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
        if user and role is not Role.ADMIN:
            _check_an_admin_remains(transaction, name)
        users.save_user(transaction, name, role, hash_password(password) if password else None)
        if password:
            users.delete_sessions_of(transaction, name)
        audit(transaction, by, "user.set", name, f"{role}{', with a new password' * bool(password)}")


def remove_user(site: Site, name: str, by: str) -> None:
    with site.transaction() as transaction:
        if (user := users.find_user(transaction, name.casefold())) is None:
            raise NotFound(f"There is no user named {name!r}.")
        _check_an_admin_remains(transaction, user.name)
        users.delete_sessions_of(transaction, user.name)
        users.delete_user(transaction, user.name)
        audit(transaction, by, "user.removed", user.name)


def list_keys(site: Site) -> list[Key]:
    with site.transaction() as transaction:
        return [Key(id=key_id(key.digest), **key.model_dump(exclude={"digest"})) for key in keys.all_keys(transaction)]


def create_key(site: Site, name: str, role: Role, by: str) -> str:
    """Creates a key and returns its secret, which is not stored. A camera's first key creates the camera."""
    if not name.strip() or not name.isprintable() or len(name) > MAX_KEY_NAME_LENGTH:
        raise UserError(f"A key's name must be 1 to {MAX_KEY_NAME_LENGTH} printable characters.")
    secret = new_key()
    with site.transaction() as transaction:
        if role is Role.CAMERA:
            name = ensure_camera(transaction, name, by)
        keys.add_key(transaction, StoredKey(digest=token_digest(secret), name=name, role=role, created=site.clock()))
        audit(transaction, by, "key.created", name, role)
    return secret


def create_digest_password(site: Site, camera: str, by: str) -> str:
    """Creates and returns a camera's password for HTTP Digest. The user name is the camera's name."""
    camera, password = checked_name(camera), digest.new_password()
    key = StoredKey(
        digest=digest.ha1(camera, password), name=camera, role=Role.CAMERA, created=site.clock(), for_digest=True
    )
    with site.transaction() as transaction:
        ensure_camera(transaction, camera, by)
        keys.add_key(transaction, key)
        audit(transaction, by, "key.created", camera, "Digest")
    return password


def revoke_key(site: Site, wanted: str, by: str) -> None:
    """Deletes the key that `list_keys` shows with this id."""
    with site.transaction() as transaction:
        key = next((each for each in keys.all_keys(transaction) if key_id(each.digest) == wanted), None)
        if key is None:
            raise NotFound(f"No key has the id {wanted!r}.")
        keys.delete_key(transaction, key.digest)
        audit(transaction, by, "key.revoked", key.name, key.role)
