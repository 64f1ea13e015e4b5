"""Glewlwyd, a real OpenID Connect provider, on loopback."""

import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
from joserfc.jwk import ECKey

from support.servers import Server, free_port, listens, program

SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
CLIENT, SECRET, PASSWORD = "gatepost", "the-clients-secret", "a password at the provider"
CONFIG = """
port={port}
bind_address="127.0.0.1"
external_url="{url}"
login_url="login.html"
api_prefix="api"
static_files_path="{pages}/"
static_files_mime_types=({{extension=".html"; mime_type="text/html"}})
log_mode="console"
log_level="ERROR"
cookie_secure=0
admin_scope="g_admin"
profile_scope="g_profile"
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
database={{ type="sqlite3"; path="{database}"; }};
"""


class IdentityProvider:
    def __init__(self, url, admin):
        self.url, self.issuer, self._admin = url, f"{url}/api/oidc", admin
        key = ECKey.generate_key("P-256")
        claims = {"groups": "groups", "preferred_username": "name"}
        parameters = {
            "iss": self.issuer,
            "jwt-type": "ecdsa",
            "jwt-key-size": "256",
            "key": key.as_pem(private=True).decode(),
            "cert": key.as_pem(private=False).decode(),
            "jwks-show": True,
            "access-token-duration": 3600,
            "auth-type-code-enabled": True,
            "allowed-scope": ["openid"],
            "pkce-allowed": True,
            "pkce-mandatory": True,
            "claims": [{"name": name, "user-property": of, "mandatory": True} for name, of in claims.items()],
        }
        self._call("POST", "mod/plugin/", module="oidc", name="oidc", display_name="OIDC", parameters=parameters)

    def _call(self, method, path, **body):
        response = self._admin.request(method, path, json=body)
        assert response.is_success, response.text

    def register(self, *consoles):
        """Makes Gatepost at these addresses a client."""
        self._admin.delete(f"client/{CLIENT}")
        self._call(
            *("POST", "client/"),
            client_id=CLIENT,
            password=SECRET,
            confidential=True,
            redirect_uri=[f"{each}/sign-in/callback" for each in consoles],
            authorization_type=["code"],
            token_endpoint_auth_method=["client_secret_basic"],
        )

    def set_user(self, login, *groups, name=None):
        fields = {"username": login, "name": name or login, "groups": groups, "scope": ["openid"]}
        if self._admin.get(f"user/{login}").is_success:
            self._call("PUT", f"user/{login}", **fields)
        else:
            self._call("POST", "user/", password=PASSWORD, **fields)

    def authorise(self, login, url):
        """Does what the provider's own page does, and returns the address to which it sends this user back."""
        with httpx.Client(base_url=f"{self.url}/api") as browser:
            browser.post("auth/", json={"username": login, "password": PASSWORD}).raise_for_status()
            browser.put(f"auth/grant/{CLIENT}/", json={"scope": "openid"}).raise_for_status()
            return browser.get(f"{url}&g_continue").headers["location"]


@contextmanager
def identity_provider(folder):
    binary, database, config = program("glewlwyd"), folder / "glewlwyd.db", folder / "glewlwyd.conf"
    users = {"use-glewlwyd-connection": True, "pbkdf2-iterations": 1000, "data-format": {"groups": {"multiple": True}}}
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript("PRAGMA synchronous=OFF;" + SCHEMA.read_text())
        connection.execute("UPDATE g_user_module_instance SET gumi_parameters = ?", [json.dumps(users)])
    (pages := folder / "pages").mkdir()
    (pages / "login.html").write_text("The tests sign in through the API that this page would call.")
    url = f"http://localhost:{(port := free_port())}"  # To a browser, another site than 127.0.0.1.
    config.write_text(CONFIG.format(port=port, url=url, database=database, pages=pages))
    with Server([binary, "--config-file", config], url, listens(port)), httpx.Client(base_url=f"{url}/api") as admin:
        # The account that the schema creates.
        admin.post("auth/", json={"username": "admin", "password": "password"}).raise_for_status()
        yield IdentityProvider(url, admin)
