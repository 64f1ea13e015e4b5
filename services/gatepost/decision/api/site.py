"""Routes for the site's settings."""

from typing import Annotated, Any

from fastapi import Body
from pydantic import BaseModel

from gatepost.application import removal, renaming, site_settings
from gatepost.application.site_settings import readable_fields
from gatepost.decision.context import CurrentSite, api_router
from gatepost.domain.rules.site import KINDS, Name, Setting
from gatepost.web.auth import CurrentCaller

router = api_router("settings")


class NewName(BaseModel, extra="forbid"):
    """The name that a setting is to have."""

    name: Name


class NewSetting(BaseModel, extra="allow"):
    """A new setting's name, and any of its fields."""

    name: Name


def _add_routes(kind: str, model: type[Setting]) -> None:
    """Adds the routes that every kind of setting has."""
    one: dict[int | str, dict[str, Any]] = {200: {"model": model}}

    @router.get(f"/{kind}", name=f"list_{kind}", response_model=None, responses={200: {"model": dict[str, model]}})  # type: ignore[valid-type]
    def show_all(site: CurrentSite) -> dict[str, dict[str, Any]]:
        return {name: readable_fields(each) for name, each in site_settings.list_settings(site, model).items()}

    @router.get(f"/{kind}/{{name}}", name=f"get_from_{kind}", response_model=None, responses=one)
    def show(name: Name, site: CurrentSite) -> dict[str, Any]:
        return readable_fields(site_settings.get_setting(site, model, name))

    @router.post(f"/{kind}", name=f"add_to_{kind}", status_code=201, response_model=None, responses={201: one[200]})
    def add(new: NewSetting, caller: CurrentCaller, site: CurrentSite) -> dict[str, Any]:
        """Creates it, with any of the response's fields. A name that is in use gets 409."""
        fields = new.model_dump(exclude={"name"}, exclude_none=True)
        return readable_fields(site_settings.add_setting(site, model, new.name, fields, caller.by))

    @router.patch(f"/{kind}/{{name}}", name=f"set_in_{kind}", response_model=None, responses=one)
    def change(
        name: Name,
        changes: Annotated[dict[str, Any], Body()],
        caller: CurrentCaller,
        site: CurrentSite,
        create: bool = True,
    ) -> dict[str, Any]:
        """Changes the fields given, which are those of the response. It is created if new, unless `create=false`."""
        return readable_fields(site_settings.change_setting(site, model, name, changes, caller.by, create=create))

    @router.post(f"/{kind}/{{old_name}}/rename", name=f"rename_in_{kind}")
    def rename(old_name: Name, new: NewName, caller: CurrentCaller, site: CurrentSite) -> NewName:
        """Renames it, with its history and all that refers to it."""
        return NewName(name=renaming.rename_setting(site, model, old_name, new.name, caller.by))

    @router.delete(f"/{kind}/{{name}}", name=f"remove_from_{kind}", status_code=204)
    def remove(name: Name, caller: CurrentCaller, site: CurrentSite) -> None:
        removal.remove_setting(site, model, name, caller.by)


for each in KINDS.items():
    _add_routes(*each)
