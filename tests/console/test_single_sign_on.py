"""Single sign-on against a real provider."""

import json
import re
from contextlib import ExitStack, closing
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from support.browsers import PASSWORD, Browsers, press, shows, staff_server
from support.gatehouse import Gatehouse
from support.identity_provider import CLIENT, SECRET, identity_provider
from support.servers import free_port

from gatepost.application import accounts, authentication
from gatepost.application.renaming import rename_setting
from gatepost.application.site import Site
from gatepost.domain.access import Role
from gatepost.domain.rules.site import Gate
from gatepost.platform.errors import Conflict
from gatepost.platform.settings import Settings
from gatepost.storage.tables import AuditRow

ROLES = {
    "security-leads": "admin",
    "auditors": "viewer",
    "north-guards": {"role": "guard", "gates": ["north"]},
    "south-guards": {"role": "guard", "gates": ["south"]},
}


def settings_for(folder, issuer, **more):
    fields = {
        "oidc_client_id": CLIENT,
        "oidc_client_secret": SECRET,
        "oidc_roles": json.dumps(ROLES),
        "oidc_scopes": "",
    }
    return Settings(data=folder, oidc_issuer=issuer, **fields | more)


@pytest.fixture(scope="module")
def sso(tmp_path_factory):
    """Two replicas of one site. The second knows that staff reach it at the first one's address."""
    with ExitStack() as stack:
        provider = stack.enter_context(identity_provider(tmp_path_factory.mktemp("provider")))
        gate = Gatehouse(settings_for(folder := tmp_path_factory.mktemp("site"), provider.issuer))
        gate.set(Gate, "north"), gate.set(Gate, "south")
        url = stack.enter_context(staff_server(gate.site))
        replica = Site(settings_for(folder, provider.issuer, console_address=url), gate.site.clock)
        provider.register(url)
        yield SimpleNamespace(provider=provider, gate=gate, url=url, replica=stack.enter_context(staff_server(replica)))


@pytest.fixture
def client(sso):
    with httpx.Client(base_url=sso.url) as opened:
        yield opened


def way_back(sso, client, login, change=str, **query):
    return sso.provider.authorise(login, change(client.get("/sign-in/sso", params=query).headers["location"]))


def sign_in(sso, client, login, *groups, name=None):
    sso.provider.set_user(login, *groups, name=name)
    return client.get(way_back(sso, client, login))


def access(client):
    response = client.get("/v1/account")
    return tuple(response.json()[field] for field in ("name", "role", "gates")) if response.is_success else None


def test_the_groups_give_the_role_and_the_gates_at_each_sign_in(sso, client):
    for groups, expected in (
        (["north-guards", "canteen"], ("guard", ["north"])),
        (["north-guards", "south-guards", "auditors"], ("guard", ["north", "south"])),
        (["north-guards", "security-leads"], ("admin", None)),
        (["auditors"], ("viewer", None)),
    ):
        assert sign_in(sso, client, "ana", *groups, name="Ana@example.org").status_code == 303
        assert access(client) == ("ana@example.org", *expected)


def test_nobody_without_a_group_gets_in_and_losing_it_ends_the_sessions(sso, client):
    sign_in(sso, client, "ben", "auditors")
    with httpx.Client(base_url=sso.url) as elsewhere:
        refused = sign_in(sso, elsewhere, "ben", "canteen")
        assert refused.status_code == 403 and "None of your groups" in refused.text
        assert access(elsewhere) is None and access(client) is None
    assert any(row.action == "user.sign_in_failed" and "ben from" in row.detail for row in sso.gate.stored(AuditRow))


def test_groups_that_the_id_token_lacks_are_sought_in_the_user_info(sso, client, caplog):
    caplog.set_level("INFO", "httpx2")
    assert "None of your groups" in sign_in(sso, client, "bea").text
    assert re.search(r'/userinfo "HTTP/1.1 200', caplog.text)


def test_a_renamed_gate_keeps_its_guards(sso, client):
    rename_setting(sso.gate.site, Gate, "south", "South Gate", "a test")
    sign_in(sso, client, "bo", "south-guards")
    assert access(client) == ("bo", "guard", ["South Gate"])
    sign_in(sso, client, "bo", "security-leads")
    assert "south is now South Gate" in client.get("/accounts").text
    rename_setting(sso.gate.site, Gate, "South Gate", "south", "a test")


def test_a_name_takes_over_no_account_of_either_kind(sso, client):
    accounts.set_user(sso.gate.site, "manager", Role.ADMIN, PASSWORD, "a test")
    sign_in(sso, client, "cleo", "security-leads")
    client.cookies.clear()
    for name in ("Manager", "cleo"):
        assert "Another account" in sign_in(sso, client, "dan", "auditors", name=name).text and access(client) is None
    sign_in(sso, client, "dan", "auditors")
    sign_in(sso, client, "dan", "auditors", name="manager")
    assert access(client) == ("dan", "viewer", None)
    assert accounts.get_user(sso.gate.site, "manager").role == "admin"


def test_such_a_user_has_no_password_and_gets_none(sso, client):
    sign_in(sso, client, "eva", "auditors")
    assert authentication.sign_in(sso.gate.site, "eva", "", "desk") is None
    with pytest.raises(Conflict):
        accounts.set_user(sso.gate.site, "eva", None, PASSWORD, "a test")
    assert "change your password there" in client.get("/my-account").text


def test_another_replica_finishes_it_and_two_tabs_each_return_to_their_page(sso, client):
    sso.provider.set_user("finn", "auditors")
    tabs = {page: way_back(sso, client, "finn", next=page) for page in ("/decisions?plate=AB%2012&limit=5", "/passes")}
    for page, back in tabs.items():
        assert client.get(back.replace(sso.url, sso.replica)).headers["location"] == page
    assert access(client) == ("finn", "viewer", None) and list(client.cookies) == ["gatepost_session"]


def test_the_way_back_works_once_and_only_in_the_browser_that_set_out(sso, client):
    sso.provider.set_user("gus", "auditors")
    back = way_back(sso, client, "gus")
    assert httpx.get(back).status_code == 400
    cookies = dict(client.cookies)
    assert client.get(back).status_code == 303
    again = httpx.get(back, cookies=cookies)
    assert again.status_code == 503 and "gatepost_session" not in again.cookies


@pytest.mark.parametrize("field", ["state", "nonce", "code_challenge"])
def test_an_answer_to_another_request_is_refused(sso, client, field):
    sso.provider.set_user("hana", "auditors")
    back = way_back(sso, client, "hana", lambda url: re.sub(rf"(?<=&{field}=)[^&]{{8}}", "Another1", url))
    assert "code=" in back and client.get(back).is_error and access(client) is None


def test_a_refusal_by_the_provider_is_explained(sso, client):
    state = httpx.URL(client.get("/sign-in/sso").headers["location"]).params["state"]
    response = client.get("/sign-in/callback", params={"state": state, "error": "access_denied"})
    assert response.status_code == 403 and "did not sign you in" in response.text


def test_passwords_work_while_the_provider_is_down(tmp_path):
    site = Site(settings_for(tmp_path, f"http://127.0.0.1:{free_port()}"))
    accounts.set_user(site, "manager", Role.ADMIN, PASSWORD, "a test")
    with staff_server(site) as url:
        assert "cannot be reached" in httpx.get(f"{url}/sign-in/sso").text
        assert httpx.post(f"{url}/sign-in", json={"name": "manager", "password": PASSWORD}).is_success


def test_a_session_is_for_https_alone_at_the_consoles_own_address(tmp_path):
    site = Site(Settings(data=tmp_path, console_address="https://gate.example.org"))
    accounts.set_user(site, "manager", Role.ADMIN, PASSWORD, "a test")
    with staff_server(site) as url:
        for host, secure in (("gate.example.org", True), ("gate", False)):
            body = {"name": "manager", "password": PASSWORD}
            assert (
                "Secure" in httpx.post(f"{url}/sign-in", json=body, headers={"Host": host}).headers["set-cookie"]
            ) == secure


def test_in_a_browser_and_the_next_guard_at_the_desk_is_asked_again(sso, browser):
    sso.provider.set_user("ida", "north-guards")
    with closing(Browsers(browser, sso.url)) as browsers:
        page = browsers.signed_out()

        def go_to_the_provider():
            with page.expect_request(f"{sso.provider.issuer}/auth*") as asked:
                page.get_by_role("link", name="Use single sign-on").click()
            page.wait_for_url(f"{sso.provider.url}/login.html*")
            return asked.value.url

        page.goto("/my-account")
        url = go_to_the_provider()
        assert "prompt=login" not in url
        page.evaluate("(back) => location.assign(back)", sso.provider.authorise("ida", url))
        expect(page.get_by_role("heading", name="My account")).to_be_visible()
        shows(page, "north")
        press(page, "Sign out")
        assert "prompt=login" in go_to_the_provider()
