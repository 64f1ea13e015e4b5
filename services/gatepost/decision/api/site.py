"""Routes for the site's settings."""

from typing import Annotated, Any

from fastapi import Body

from gatepost.application import site_settings
from gatepost.application.site_settings import readable_fields
from gatepost.decision.context import CurrentSite, api_router
from gatepost.domain.rules.site import KINDS, Name, Setting
from gatepost.web.auth import CurrentCaller

router = api_router("settings")


def _add_routes(kind: str, model: type[Setting]) -> None:
    """Adds the four routes that every kind of setting has."""
    one: dict[int | str, dict[str, Any]] = {200: {"model": model}}

    @router.get(f"/{kind}", name=f"list_{kind}", response_model=None, responses={200: {"model": dict[str, model]}})  # type: ignore[valid-type]
    def show_all(site: CurrentSite) -> dict[str, dict[str, Any]]:
        return {name: readable_fields(each) for name, each in site_settings.list_settings(site, model).items()}

    @router.get(f"/{kind}/{{name}}", name=f"get_from_{kind}", response_model=None, responses=one)
    def show(name: Name, site: CurrentSite) -> dict[str, Any]:
        return readable_fields(site_settings.get_setting(site, model, name))

    @router.patch(f"/{kind}/{{name}}", name=f"set_in_{kind}", response_model=None, responses=one)
    def change(
        name: Name, changes: Annotated[dict[str, Any], Body()], caller: CurrentCaller, site: CurrentSite
    ) -> dict[str, Any]:
        """Creates it, or changes the fields given. They are those of the response."""
        return readable_fields(site_settings.change_setting(site, model, name, changes, caller.by))

    @router.delete(f"/{kind}/{{name}}", name=f"remove_from_{kind}", status_code=204)
    def remove(name: Name, caller: CurrentCaller, site: CurrentSite) -> None:
        site_settings.remove_setting(site, model, name, caller.by)


for each in KINDS.items():
    _add_routes(*each)
