"""The use case for signing in someone for whom the single sign-on provider has vouched."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from gatepost.application import attempts
from gatepost.application.accounts import audit_user, check_user_name, user_name
from gatepost.application.authentication import start_session
from gatepost.application.site import Site
from gatepost.domain.access import Gates, Role
from gatepost.domain.accounts import STAFF_ROLES, Person, User
from gatepost.domain.rules.site import Gate, present_name
from gatepost.platform.errors import UserError
from gatepost.platform.settings import GroupAccess
from gatepost.storage import users
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.site_settings import all_settings

PROVIDER = "(single sign-on)"
"""The actor of the changes that follow from someone's groups."""
REFUSED = "(a user of single sign-on)"
"""The subject of every refusal, so that they share one bound in the trail."""


def access_of(groups: Iterable[str], by_group: Mapping[str, GroupAccess]) -> tuple[Role, Gates] | None:
    """Returns the highest role that these groups give, with the gates of all those that give that role."""
    given = [by_group[group] for group in groups if group in by_group]
    if not given:
        return None
    role = max((Role(each.role) for each in given), key=STAFF_ROLES.index)
    limits = [each.gates for each in given if each.role == role]
    return role, None if None in limits else frozenset(gate for each in limits for gate in each or ())


def _usable_name(person: Person) -> str | None:
    """Windows providers give DOMAIN\\name, and a name here can have no backslash."""
    name = person.name.rpartition("\\")[2]
    with suppress(UserError):
        check_user_name(name)
        return user_name(name)
    return None


def _account_for(transaction: Transaction, person: Person, by_group: Mapping[str, GroupAccess]) -> User | str:
    """Brings a person's account in line with their groups. Returns it, or why they cannot have one.

    The provider's subject alone finds an account. A name never does, since people can often choose their own.
    """
    known = users.find_by_subject(transaction, person.subject)
    if (access := access_of(person.groups, by_group)) is None:
        if known:
            users.delete_user(transaction, known.name)
            audit(transaction, PROVIDER, "user.removed", known.name)
        return "None of your groups has a role in Gatepost."
    if (name := known.name if known else _usable_name(person)) is None:
        return "The name that the provider gave for you cannot be used in Gatepost."
    if not known and users.find_user(transaction, name):
        return "Another account in Gatepost has your name."
    role, gates = access
    if gates:  # The settings may name a gate that has been renamed since.
        gates = frozenset(present_name(each, all_settings(transaction, Gate)) for each in gates)
    user = User(name=name, role=role, gates=gates, subject=person.subject)
    if user != known:
        users.save_user(transaction, user)
        audit_user(transaction, PROVIDER, known, user)
    return user


def sign_in(site: Site, person: Person, address: str) -> str:
    """Starts a session and returns its token, or raises UserError with the reason for refusing."""
    with site.transaction() as transaction:
        account = _account_for(transaction, person, site.settings.oidc_roles)
        if isinstance(account, User):
            return start_session(transaction, account.name, site.clock(), f"{address}, by single sign-on")
        who = _usable_name(person) or attempts.UNKNOWN_NAME
        attempts.audit_failure(transaction, REFUSED, f"{who} from {address} was told: {account.rstrip('.')}")
    raise UserError(f"{account} Ask an admin.")
