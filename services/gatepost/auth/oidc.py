"""The client of an OpenID Connect provider: the code flow with PKCE, a state and a nonce."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth

from gatepost.domain.accounts import Flow, Person
from gatepost.platform.errors import Unavailable
from gatepost.platform.settings import Settings

log = logging.getLogger(__name__)
TIMEOUT_SECONDS = 10
"""How long the provider may take over one call. Chosen by judgement."""


def claim(claims: Mapping[str, Any], name: str) -> Any:
    """Returns a claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`."""
    if name in claims:
        return claims[name]
    outer, _, inner = name.partition(".")
    return claim(claims[outer], inner) if isinstance(claims.get(outer), Mapping) else None


def person_in(claims: Mapping[str, Any], name_claim: str, groups_claim: str) -> Person:
    groups = claim(claims, groups_claim)
    return Person(
        subject=f"{claims['iss']} {claims['sub']}",
        name=str(claim(claims, name_claim) or claims.get("email") or claims["sub"]),
        groups=[each for each in (groups if isinstance(groups, list) else [groups]) if isinstance(each, str)],
    )


@contextmanager
def _calling() -> Iterator[None]:
    try:
        yield
    except (httpx2.HTTPError, AuthlibBaseError, ValueError) as error:
        log.warning("Single sign-on failed", extra={"fields": {"error": f"{type(error).__name__}: {error}"}})
        if isinstance(error, httpx2.TransportError):
            raise Unavailable("The single sign-on provider cannot be reached.") from error
        raise Unavailable("Single sign-on failed. Try again. If it goes on, Gatepost's log has the cause.") from error


class Provider:
    """The site's provider. It is first called when someone signs in, so Gatepost starts without it."""

    def __init__(self, settings: Settings) -> None:
        self._name_claim, self._groups_claim = settings.oidc_name_claim, settings.oidc_groups_claim
        self._client = OAuth().register(
            "provider",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret and settings.oidc_client_secret.get_secret_value(),
            server_metadata_url=f"{str(settings.oidc_issuer).rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": f"openid {settings.oidc_scopes}",
                "code_challenge_method": "S256",
                "timeout": TIMEOUT_SECONDS,
            },
        )

    async def begin(self, callback: str, ask_again: bool) -> tuple[str, Flow]:
        """Returns where to send the browser. With `ask_again`, the provider does not go by its own session."""
        with _calling():
            begun = await self._client.create_authorization_url(callback, **{"prompt": "login"} if ask_again else {})
        return begun["url"], Flow(state=begun["state"], nonce=begun["nonce"], code_verifier=begun["code_verifier"])

    async def finish(self, callback: str, flow: Flow, code: str) -> Person:
        """Exchanges the code, and checks the ID token's signature, issuer, audience, time and nonce."""
        with _calling():
            token = await self._client.fetch_access_token(callback, code=code, code_verifier=flow.code_verifier)
            if (claims := await self._client.parse_id_token(token, flow.nonce)) is None:
                raise ValueError("The provider sent no ID token.")
            wanted = claim(claims, self._name_claim), claim(claims, self._groups_claim)
            if None in wanted and "userinfo_endpoint" in self._client.server_metadata:
                token["userinfo"] = claims  # Authlib checks that both are about one subject.
                claims = {**await self._client.userinfo(token=token), **claims}
        return person_in(claims, self._name_claim, self._groups_claim)
