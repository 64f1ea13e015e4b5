"""The pages for users and keys, and for the caller's own account."""

from fastapi import Response

from gatepost.application import accounts, keys
from gatepost.application.site_settings import list_settings
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.permissions import ALL_STAFF
from gatepost.domain.accounts import SCOPES
from gatepost.domain.rules.site import Camera, Gate, Name, present_name
from gatepost.web.auth import CurrentCaller

router = page_router()


@router.get("/accounts")
def accounts_page(render: Render, site: CurrentSite) -> Response:
    gates = list_settings(site, Gate)
    groups = site.settings.oidc_roles if site.settings.oidc_issuer else {}
    return render(
        "accounts",
        users=accounts.list_users(site),
        keys=keys.list_keys(site),
        gates=gates,
        cameras=list_settings(site, Camera),
        scopes=SCOPES,
        groups=groups,
        present_name=present_name,
    )


@router.get("/accounts/{name}")
def user_page(render: Render, name: Name, site: CurrentSite) -> Response:
    return render("user", user=accounts.get_user(site, name), gates=list_settings(site, Gate), scopes=SCOPES)


@router.get("/my-account", dependencies=ALL_STAFF)
def own_account_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    return render("own_account", user=None if caller.key else accounts.get_user(site, caller.name))
