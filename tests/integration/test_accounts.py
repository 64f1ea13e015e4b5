"""Users, their passwords and their gates, and keys with scopes."""

from contextlib import suppress
from urllib.parse import urljoin, urlsplit

import pytest
from argon2 import PasswordHasher
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from gatepost.application import accounts, attempts, authentication, keys
from gatepost.application.removal import remove_setting
from gatepost.auth.oidc import person_in
from gatepost.cli import keys as key_commands
from gatepost.cli import users as user_commands
from gatepost.decision.sessions import own_page
from gatepost.domain.access import Credentials, Permission, Role
from gatepost.domain.rules.site import Gate
from gatepost.platform.errors import TooManyAttempts, UserError
from gatepost.platform.settings import load_settings
from gatepost.storage.tables import AuditRow

PASSWORD, NEW = "correct horse battery", "a different password"
NORTH = frozenset({"North Gate"})


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr("gatepost.auth.passwords._HASHER", PasswordHasher(1, 8, 1))
    monkeypatch.setattr("gatepost.auth.passwords._dummy_hash", lambda: PasswordHasher(1, 8, 1).hash("a dummy"))


def set_user(gate, role=Role.GUARD, password=PASSWORD, gates=..., name="ana"):
    accounts.set_user(gate.site, name, role, password, "a test", gates)


def sign_in(gate, password=PASSWORD, address="desk", name="ana"):
    return authentication.sign_in(gate.site, name, password, address)


def who(gate, **credentials):
    return authentication.identify(gate.site, Credentials(**credentials)).caller


def failures(gate):
    return [row for row in gate.stored(AuditRow) if row.action == attempts.FAILED]


@pytest.mark.parametrize("addresses", [["desk"] * 5, [f"10.0.0.{each}" for each in range(30)]])
def test_a_reset_keeps_the_role_and_ends_a_lock_out(any_gate, addresses):
    set_user(any_gate, Role.ADMIN)
    for address in addresses:
        sign_in(any_gate, "a guess", address)
    with pytest.raises(TooManyAttempts):
        sign_in(any_gate)
    assert accounts.get_user(any_gate.site, "ana").locked_out
    set_user(any_gate, None, NEW)
    assert not accounts.get_user(any_gate.site, "ana").locked_out
    assert who(any_gate, session=sign_in(any_gate, NEW)).role == "admin"


def test_a_limit_outlasts_other_changes_and_binds_an_open_session(any_gate):
    any_gate.set(Gate, "North Gate")
    set_user(any_gate, gates=NORTH)
    set_user(any_gate, Role.GUARD, NEW)
    session = sign_in(any_gate, NEW)
    set_user(any_gate, Role.VIEWER, None)
    assert who(any_gate, session=session).gates == NORTH
    set_user(any_gate, Role.ADMIN, None)
    assert who(any_gate, session=session).gates is None


def test_whoever_loses_their_last_gate_has_none_even_if_its_name_returns(any_gate):
    any_gate.set(Gate, "North Gate")
    set_user(any_gate, gates=NORTH)
    key = keys.create_key(any_gate.site, "intercom", Role.GUARD, "a test", gates=NORTH)
    remove_setting(any_gate.site, Gate, "North Gate", "a test")
    any_gate.set(Gate, "North Gate")
    set_user(any_gate, None, NEW)
    assert who(any_gate, session=sign_in(any_gate, NEW)).gates == who(any_gate, key=key).gates == frozenset()


@pytest.mark.parametrize(
    ("role", "scopes", "gates", "field"),
    [
        (Role.INTEGRATION, [], None, "scopes"),
        (Role.INTEGRATION, ["manage_site"], None, "scopes"),
        (Role.GUARD, ["open_gates"], None, "scopes"),
        (Role.INTEGRATION, ["read_audit"], {"gate"}, "gates"),
        (Role.ADMIN, [], {"gate"}, "gates"),
        (Role.GUARD, [], {"nowhere"}, "gates"),
        (Role.GUARD, [], set(), "gates"),
    ],
)
def test_a_key_that_would_not_do_what_it_says_is_refused(gate, role, scopes, gates, field):
    with pytest.raises(UserError) as refusal:
        keys.create_key(gate.site, "program", role, "a test", frozenset(map(Permission, scopes)), gates)
    assert refusal.value.errors[0].field == field and keys.list_keys(gate.site) == []


def test_changing_ones_password_needs_the_present_one_and_ends_the_other_sessions(gate):
    set_user(gate)
    here, elsewhere = sign_in(gate), sign_in(gate)

    def change(present, new):
        authentication.change_own_password(gate.site, "ana", present, new, here, "desk")

    for present, new, words in ((PASSWORD, "short", "12 characters"), ("a guess", NEW, "present password")):
        with pytest.raises(UserError, match=words):
            change(present, new)
    change(PASSWORD, NEW)
    assert who(gate, session=here) and not who(gate, session=elsewhere) and not sign_in(gate) and sign_in(gate, NEW)
    for _ in range(5):
        with suppress(UserError):
            change("a guess", PASSWORD)
    with pytest.raises(TooManyAttempts):
        change(NEW, PASSWORD)


def test_the_trail_has_failed_sign_ins_but_never_what_was_typed(any_gate):
    set_user(any_gate)
    sign_in(any_gate, "ana", name=PASSWORD)
    for _ in range(5):
        sign_in(any_gate, NEW)
    listed = sorted(failures(any_gate), key=lambda row: row.id)
    assert [row.subject for row in listed] == [attempts.UNKNOWN_NAME, *["ana"] * 5]
    assert ["locked out" in row.detail for row in listed] == [False] * 5 + [True]
    assert PASSWORD not in repr(listed) and NEW not in repr(listed)


def test_strangers_can_neither_fill_the_trail_nor_crowd_a_user_out_of_it(gate):
    set_user(gate)
    for number in range(40):
        sign_in(gate, name=f"nobody-{number}", address=f"10.0.0.{number}")
    assert len(failures(gate)) == attempts.MAX_FAILURES_LISTED and "left out" in failures(gate)[-1].detail
    sign_in(gate, "a guess")
    assert failures(gate)[-1].subject == "ana"


def test_an_e_mail_address_is_a_name_in_any_case(gate):
    set_user(gate, name="Zoë.O'Neil+gate@Example.org")
    assert sign_in(gate, name=" ZOE\u0308.o'neil+gate@example.org ")
    with pytest.raises(UserError, match="commands"):
        set_user(gate, name="Command Line")


def test_the_commands_reset_limit_and_remove(gate):
    def run(commands, *arguments):
        done = CliRunner().invoke(commands.app, [*arguments, "--data", str(gate.site.settings.data)])
        assert done.exit_code == 0, done.exception
        return done.stdout.strip()

    run(user_commands, "set", "ana", "--role", "viewer", "--gate", "gate")
    caller = who(gate, session=(session := sign_in(gate, run(user_commands, "set", "ana"))))
    assert (caller.role, caller.gates) == ("viewer", {"gate"})
    assert run(user_commands, "set", "ana", "--all-gates", "--keep-password") == ""
    assert who(gate, session=session).gates is None
    key = run(key_commands, "create", "Ana", "--scope", "open_gates", "--gate", "gate")
    camera = run(key_commands, "create", "ana", "--role", "camera")
    assert [each for each in Permission if who(gate, key=key).may(each)] == ["open_gates"]
    assert who(gate, key=key).key in run(user_commands, "remove", "ana")
    set_user(gate)
    run(user_commands, "remove", "ana", "--revoke-keys")
    assert who(gate, key=key) is None and who(gate, key=camera)


@given(st.text("/\\\t\n .:@%2fa{}h?#"))
def test_signing_in_leads_only_to_this_site(asked):
    page = own_page(asked)
    assert urlsplit(urljoin("https://gate.example/sign-in", page)).netloc == "gate.example"
    assert not set(page) & set("\\\t\n {}") and page[0] == "/" and page[:2] != "//"


@pytest.mark.parametrize(
    ("name", "claims", "groups"),
    [
        ("groups", {"groups": "guards"}, ["guards"]),
        ("groups", {"groups": {"guards": True}}, []),
        ("realm_access.roles", {"realm_access": {"roles": ["guards", 7]}}, ["guards"]),
        ("https://example.org/groups", {"https://example.org/groups": ["guards"]}, ["guards"]),
    ],
)
def test_groups_are_found_where_providers_put_them(name, claims, groups):
    person = person_in({"iss": "https://id", "sub": "7", "email": "a@example.org"} | claims, "preferred_username", name)
    assert (person.name, person.groups) == ("a@example.org", groups)


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("ISSUER", "http://id.example.org", "ISSUER: must begin with https"),
        ("ISSUER", "http://localhost.example.org", "ISSUER: must begin with https"),
        ("ROLES", "", "ISSUER: needs"),
        ("ROLES", "guards=guard", "ROLES: must be JSON"),
        ("ROLES", '{"guards": "boss"}', "ROLES: .*'viewer', 'guard' or 'admin'"),
        ("ROLES", '{"guards": {"role": "guard", "gate": ["north"]}}', "ROLES"),
        ("ROLES", '{"leads": {"role": "admin", "gates": ["north"]}}', "ROLES: an admin cannot"),
    ],
)
def test_unsafe_settings_for_single_sign_on_stop_the_start(tmp_path, monkeypatch, variable, value, words):
    good = {"ISSUER": "https://id.example.org", "CLIENT_ID": "gatepost", "ROLES": '{"guards": "guard"}'}
    for name, text in (good | {variable: value}).items():
        monkeypatch.setenv(f"GATEPOST_OIDC_{name}", text)
    with pytest.raises(UserError, match=words):
        load_settings(tmp_path)
