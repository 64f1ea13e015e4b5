"""Use cases for staff accounts and keys."""

import unicodedata
from types import EllipsisType

from gatepost.application import attempts
from gatepost.application.site import Site
from gatepost.application.site_settings import ensure_camera
from gatepost.auth import digest
from gatepost.auth.passwords import hash_password
from gatepost.auth.tokens import key_id, new_key, token_digest
from gatepost.domain.access import SITE_WIDE, Gates, Permission, Role
from gatepost.domain.accounts import SCOPES, STAFF_ROLES, Account, Key, StoredKey, User, gates_in_words, listed_gates
from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.changes import differences
from gatepost.domain.naming import checked_name
from gatepost.domain.rules.site import Camera, Gate
from gatepost.platform.errors import Conflict, NotFound, UserError
from gatepost.storage import keys, users
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.site_settings import all_settings, find_setting

MIN_PASSWORD_LENGTH = 12
"""The fewest characters in a password. Chosen by judgement."""
MAX_KEY_NAME_LENGTH = 64
"""The most characters in a key's name, which is the same as in a camera's."""


def user_name(typed: str) -> str:
    """Returns the form in which a user's name is stored and looked up."""
    return unicodedata.normalize("NFC", " ".join(typed.split())).casefold()


def check_user_name(typed: str) -> None:
    if user_name(checked_name(typed)) == COMMAND_LINE:
        raise UserError("The audit trail keeps this name for commands.", field="name")


def check_password(password: str, field: str = "password") -> None:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise UserError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.", field=field)


def _check_limit(transaction: Transaction, role: Role, gates: Gates) -> None:
    if gates is None:
        return
    if role in {Role.ADMIN, Role.CAMERA}:
        raise UserError(f"The role {role} cannot be limited to some gates.", field="gates")
    if not gates:
        raise UserError("Choose at least one gate, or all gates.", field="gates")
    if unknown := gates - all_settings(transaction, Gate).keys():
        raise UserError(f"There is no gate named {min(unknown)!r}.", field="gates")


def _account(transaction: Transaction, site: Site, user: User, all_keys: list[Key]) -> Account:
    return Account(
        name=user.name,
        role=user.role,
        gates=listed_gates(user.gates),
        single_sign_on=user.subject is not None,
        locked_out=user.subject is None and attempts.is_locked_out(transaction, user.name, site.clock()),
        keys=[key for key in all_keys if user_name(key.name) == user.name and key.role is not Role.CAMERA],
    )


def list_users(site: Site) -> list[Account]:
    with site.transaction() as transaction:
        all_keys = _listed_keys(transaction)
        return [_account(transaction, site, user, all_keys) for user in users.all_users(transaction)]


def has_users(site: Site) -> bool:
    with site.transaction() as transaction:
        return bool(users.all_users(transaction))


def _get_account(transaction: Transaction, site: Site, name: str) -> Account:
    if (user := users.find_user(transaction, user_name(name))) is None:
        raise NotFound(f"There is no user named {name!r}.")
    return _account(transaction, site, user, _listed_keys(transaction))


def get_user(site: Site, name: str) -> Account:
    with site.transaction() as transaction:
        return _get_account(transaction, site, name)


def audit_user(transaction: Transaction, by: str, old: User | None, new: User) -> None:
    before, after = (each and {"role": each.role, "gates": gates_in_words(each.gates)} for each in (old, new))
    if changes := differences(before, after):
        audit(transaction, by, "user.set", new.name, changes=changes)


def _check_an_admin_remains(admins: list[str], leaving: str) -> None:
    if admins == [leaving]:
        raise Conflict("This is the only admin. Add another first.")


def set_user(
    site: Site,
    name: str,
    role: Role | None,
    password: str | None,
    by: str,
    gates: Gates | EllipsisType = ...,
    *,
    must_be_new: bool = False,
) -> None:
    """Creates or changes a user. The role, the password and the gates each stay as they are unless they are given.

    A new password ends that user's sessions and any lock-out. An admin has all gates.
    """
    with site.transaction() as transaction:
        admins, old = users.lock_admins(transaction), users.lock_user(transaction, user_name(name))
        if old and must_be_new:
            raise Conflict("There is a user of this name already.", field="name")
        if old and old.subject:
            raise Conflict("This user comes from single sign-on. Change their groups or their password there.")
        if not old:
            check_user_name(name)
        role = role or (old.role if old else None)
        if role is None or role not in STAFF_ROLES:
            raise UserError("Give this user a role: viewer, guard or admin.", field="role")
        if password is not None or not old:
            check_password(password or "")
        if isinstance(gates, EllipsisType):
            gates = old.gates if old and role is not Role.ADMIN else None
        else:
            _check_limit(transaction, role, gates)
        if role is not Role.ADMIN:
            _check_an_admin_remains(admins, user_name(name))
        hashed = old.password_hash if old and not password else hash_password(password or "")
        users.save_user(transaction, new := User(name=user_name(name), role=role, password_hash=hashed, gates=gates))
        audit_user(transaction, by, old, new)
        if password:
            users.delete_sessions_of(transaction, new.name)
            attempts.end_lock_out(transaction, new.name)
        if password and old:
            audit(transaction, by, "user.password_reset", new.name)


def remove_user(site: Site, name: str, by: str, revoke_keys: bool = False) -> list[Key]:
    """Removes a user, and returns the keys of that name. They go on working unless they are revoked too."""
    with site.transaction() as transaction:
        account = _get_account(transaction, site, name)
        _check_an_admin_remains(users.lock_admins(transaction), account.name)
        users.delete_user(transaction, account.name)
        left = "" if revoke_keys else ", ".join(key.id for key in account.keys)
        audit(transaction, by, "user.removed", account.name, left and f"These keys of that name still work: {left}")
        for key in account.keys if revoke_keys else ():
            _revoke(transaction, key.id, by)
    return account.keys


def _listed_keys(transaction: Transaction) -> list[Key]:
    return [
        Key(
            id=key_id(key.digest),
            scopes=sorted(key.scopes),
            gates=listed_gates(key.gates),
            **key.model_dump(exclude={"digest", "scopes", "gates"}),
        )
        for key in keys.all_keys(transaction)
    ]


def list_keys(site: Site) -> list[Key]:
    with site.transaction() as transaction:
        return _listed_keys(transaction)


def _check_scopes(role: Role, scopes: frozenset[Permission], gates: Gates) -> None:
    if role is not Role.INTEGRATION and scopes:
        raise UserError("A key has a role or scopes, and not both.", field="scopes")
    if role is Role.INTEGRATION and not scopes:
        raise UserError("Choose what this key may do: give it at least one scope, or a role.", field="scopes")
    if scopes - SCOPES.keys():
        raise UserError("Only a key with the role admin can manage the site.", field="scopes")
    if gates is not None and (wide := scopes & SITE_WIDE):
        raise UserError(f"The scope {min(wide)} covers the whole site, so this key needs all gates.", field="gates")


def create_key(
    site: Site,
    name: str,
    role: Role,
    by: str,
    scopes: frozenset[Permission] = frozenset(),
    gates: Gates = None,
    *,
    create_camera: bool = True,
) -> str:
    """Creates a key and returns its secret, which is not stored. A camera's first key may create the camera."""
    if not name.strip() or not name.isprintable() or len(name) > MAX_KEY_NAME_LENGTH:
        raise UserError(f"A key's name must be 1 to {MAX_KEY_NAME_LENGTH} printable characters.", field="name")
    _check_scopes(role, scopes, gates)
    name, secret = checked_name(name) if role is Role.CAMERA else name, new_key()
    key = StoredKey(digest=token_digest(secret), name=name, role=role, created=site.clock(), scopes=scopes, gates=gates)
    with site.transaction() as transaction:
        _check_limit(transaction, role, gates)
        _add_key(transaction, key, by, create_camera)
    return secret


def _add_key(transaction: Transaction, key: StoredKey, by: str, create_camera: bool) -> None:
    if key.role is Role.CAMERA and create_camera:
        ensure_camera(transaction, key.name, by)
    elif key.role is Role.CAMERA and not find_setting(transaction, Camera, key.name):
        raise NotFound(f"There is no camera named {key.name!r}. Add it on the Cameras page first.", field="name")
    keys.add_key(transaction, key)
    audit(transaction, by, "key.created", key.name, _described(key))


def _described(key: StoredKey) -> str:
    access = "Digest" if key.for_digest else ", ".join(sorted(key.scopes)) or key.role
    return f"{access}{f' at {gates_in_words(key.gates)}' * (key.gates is not None)} (key {key_id(key.digest)})"


def create_digest_password(site: Site, camera: str, by: str, *, create_camera: bool = True) -> str:
    """Creates and returns a camera's password for HTTP Digest. The user name is the camera's, or `DIGEST_USER`."""
    camera, password = checked_name(camera), digest.new_password()
    hashes = digest.stored_form(camera, password)
    key = StoredKey(digest=hashes, name=camera, role=Role.CAMERA, created=site.clock(), for_digest=True)
    with site.transaction() as transaction:
        _add_key(transaction, key, by, create_camera)
    return password


def _revoke(transaction: Transaction, wanted: str, by: str) -> None:
    key = next((each for each in keys.all_keys(transaction) if key_id(each.digest) == wanted), None)
    if key is None:
        raise NotFound(f"No key has the id {wanted!r}.")
    keys.delete_key(transaction, key.digest)
    audit(transaction, by, "key.revoked", key.name, _described(key))


def revoke_key(site: Site, wanted: str, by: str) -> None:
    """Deletes the key that `list_keys` shows with this id."""
    with site.transaction() as transaction:
        _revoke(transaction, wanted, by)
