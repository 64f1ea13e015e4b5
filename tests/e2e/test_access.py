"""Sessions and passwords."""

import re
from datetime import timedelta

import httpx
import pytest
from support.servers import gatepost

from gatepost.application import accounts, authentication
from gatepost.domain.access import Credentials, Role
from gatepost.platform.errors import Conflict, TooManyAttempts, UserError
from gatepost.storage.tables import SessionRow, SignInRow, UserRow

PASSWORD = "correct horse battery"


@pytest.fixture
def signed_in(embedded):
    password = gatepost("users", "set", "night-guard", "--role", "guard", data=embedded.data).stdout.strip()
    with httpx.Client(base_url=embedded.url, timeout=60) as browser:
        browser.cookie = browser.post("/sign-in", json={"name": "Night-Guard", "password": password}).headers[
            "set-cookie"
        ]
        browser.csrf = {"X-CSRF-Token": re.search(r'csrf-token" content="(\w+)', browser.get("/").text)[1]}
        yield browser


def test_a_session_is_hidden_from_scripts_and_other_sites_and_ends_at_sign_out(embedded, signed_in):
    assert "HttpOnly" in signed_in.cookie and "SameSite=lax" in signed_in.cookie
    cookie = {"Cookie": signed_in.cookie.partition(";")[0]}
    assert signed_in.post("/v1/cameras/night-guard/frames", headers=signed_in.csrf).status_code == 401
    signed_in.post("/sign-out", headers=signed_in.csrf).raise_for_status()
    assert httpx.get(f"{embedded.url}/v1/decisions", headers=cookie).status_code == 401


def test_another_sites_form_cannot_sign_anyone_in(embedded):
    password = gatepost("users", "set", "forged", "--role", "guard", data=embedded.data).stdout.strip()
    body = f'{{"name": "forged", "password": "{password}"}}'
    for headers in ({"Content-Type": "text/plain"}, {}):
        assert httpx.post(f"{embedded.url}/sign-in", content=body, headers=headers).status_code == 422


def with_user(gate, name="manager", role=Role.ADMIN, password=PASSWORD):
    accounts.set_user(gate.site, name, role, password, "a test")


def sign_in(gate, password=PASSWORD, address="desk"):
    return authentication.sign_in(gate.site, "manager", password, address)


def test_there_is_no_default_password_and_none_is_stored(gate):
    assert gate.stored(UserRow) == [] and sign_in(gate) is None
    with pytest.raises(UserError, match="12 characters"):
        with_user(gate, password="short")
    with_user(gate)
    token = sign_in(gate)
    assert gate.stored(UserRow)[0].password_hash.startswith("$argon2id$") and token not in repr(gate.stored(SessionRow))


def test_a_session_ends_with_time_or_a_new_password(any_gate):
    with_user(any_gate)
    for end in (lambda: any_gate.wait(timedelta(hours=13).total_seconds()), lambda: with_user(any_gate)):
        session = Credentials(session=sign_in(any_gate))
        assert authentication.identify(any_gate.site, session).caller.role == "admin"
        end()
        assert authentication.identify(any_gate.site, session).caller is None


def test_guessing_is_limited_without_locking_the_user_out_elsewhere(any_gate):
    with_user(any_gate)
    assert [sign_in(any_gate, "a guess", "street") for _ in range(5)] == [None] * 5
    with pytest.raises(TooManyAttempts):
        sign_in(any_gate, address="street")
    assert sign_in(any_gate) and "manager" not in repr(any_gate.stored(SignInRow))
    any_gate.wait(901)
    assert sign_in(any_gate, address="street")


def test_the_last_admin_stays(gate):
    with_user(gate)
    with pytest.raises(Conflict):
        with_user(gate, role=Role.GUARD, password=None)
    with pytest.raises(Conflict):
        accounts.remove_user(gate.site, "manager", "a test")
