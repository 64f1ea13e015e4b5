"""Use cases for staff accounts."""

import unicodedata
from types import EllipsisType

from gatepost.application import attempts
from gatepost.application.keys import check_limit, listed_keys, revoke
from gatepost.application.site import Site
from gatepost.auth.passwords import hash_password
from gatepost.domain.access import Gates, Role
from gatepost.domain.accounts import STAFF_ROLES, Account, Key, User, gates_in_words, listed_gates
from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.changes import differences
from gatepost.domain.naming import checked_name
from gatepost.platform.errors import Conflict, NotFound, UserError
from gatepost.storage import users
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction

MIN_PASSWORD_LENGTH = 12
"""The fewest characters in a password. Chosen by judgement."""


def user_name(typed: str) -> str:
    """Returns the form in which a user's name is stored and looked up."""
    return unicodedata.normalize("NFC", " ".join(typed.split())).casefold()


def check_user_name(typed: str) -> None:
    if user_name(checked_name(typed)) == COMMAND_LINE:
        raise UserError("The audit trail keeps this name for commands.", field="name")


def check_password(password: str, field: str = "password") -> None:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise UserError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.", field=field)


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
        all_keys = listed_keys(transaction)
        return [_account(transaction, site, user, all_keys) for user in users.all_users(transaction)]


def has_users(site: Site) -> bool:
    with site.transaction() as transaction:
        return bool(users.all_users(transaction))


def _get_account(transaction: Transaction, site: Site, name: str) -> Account:
    if (user := users.find_user(transaction, user_name(name))) is None:
        raise NotFound(f"There is no user named {name!r}.")
    return _account(transaction, site, user, listed_keys(transaction))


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
            check_limit(transaction, role, gates)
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
            revoke(transaction, key.id, by)
    return account.keys
