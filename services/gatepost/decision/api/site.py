"""The site's settings and its audit trail."""

from typing import Annotated, Any

from fastapi import Body, Query
from sqlmodel import col, select

from gatepost.decision.context import Store, api_router
from gatepost.domain.rules.site import KINDS, Name, Setting
from gatepost.storage import site_settings as store
from gatepost.storage.tables import AuditRow
from gatepost.web.auth import CurrentCaller

router = api_router("settings", for_admins=True)
LAST_ID = 2**31 - 1


def _add_routes(kind: str, model: type[Setting]) -> None:
    one: dict[int | str, dict[str, Any]] = {200: {"model": model}}

    @router.get(f"/{kind}", name=f"list_{kind}", response_model=None, responses={200: {"model": dict[str, model]}})  # type: ignore[valid-type]
    def show_all(session: Store) -> dict[str, dict[str, Any]]:
        return {name: store.shown(each) for name, each in store.all_settings(session, model).items()}

    @router.get(f"/{kind}/{{name}}", name=f"get_from_{kind}", response_model=None, responses=one)
    def show(name: Name, session: Store) -> dict[str, Any]:
        return store.shown(store.get_setting(session, model, name))

    @router.patch(f"/{kind}/{{name}}", name=f"set_in_{kind}", response_model=None, responses=one)
    def change(
        name: Name, changes: Annotated[dict[str, Any], Body()], caller: CurrentCaller, session: Store
    ) -> dict[str, Any]:
        """Creates it, or changes the fields given. They are those of the response."""
        return store.shown(store.change_setting(session, model, name, changes, caller.name))

    @router.delete(f"/{kind}/{{name}}", name=f"remove_from_{kind}", status_code=204)
    def remove(name: Name, caller: CurrentCaller, session: Store) -> None:
        store.remove_setting(session, model, name, caller.name)


for each in KINDS.items():
    _add_routes(*each)


@router.get("/audit")
def audit_trail(
    session: Store,
    before: Annotated[int, Query(ge=0, le=LAST_ID)] = LAST_ID,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[AuditRow]:
    """Newest first. `before` takes the last id of the previous page."""
    query = select(AuditRow).where(col(AuditRow.id) < before).order_by(col(AuditRow.id).desc()).limit(limit)
    return list(session.exec(query))
