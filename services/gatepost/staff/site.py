"""The site's settings and its audit trail, for admins."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query
from sqlmodel import col, select

from gatepost.access import Role
from gatepost.decision.rules.site import KINDS, Name, Setting
from gatepost.decision.service import DecisionService
from gatepost.decision.store import site_settings as store
from gatepost.decision.store.tables import AuditRow
from gatepost.web.auth import Calling, only
from gatepost.web.bodies import JsonRoute


def _setting_routes(service: DecisionService, kind: str, model: type[Setting]) -> APIRouter:
    router, transaction = APIRouter(prefix=f"/{kind}", route_class=JsonRoute), service.database.transaction

    @router.get("")
    def show_all() -> dict[str, dict[str, Any]]:
        with transaction() as session:
            return {name: store.shown(each) for name, each in store.all_settings(session, model).items()}

    @router.get("/{name}")
    def show(name: Name) -> dict[str, Any]:
        with transaction() as session:
            return store.shown(store.get_setting(session, model, name))

    @router.patch("/{name}")
    def create_or_change(name: Name, changes: Annotated[dict[str, Any], Body()], caller: Calling) -> dict[str, Any]:
        with transaction() as session:
            return store.shown(store.change_setting(session, model, name, changes, caller.name))

    @router.delete("/{name}", status_code=204)
    def remove(name: Name, caller: Calling) -> None:
        with transaction() as session:
            store.remove_setting(session, model, name, caller.name)

    return router


def site_routes(service: DecisionService) -> APIRouter:
    router = APIRouter(dependencies=[only(Role.ADMIN)], route_class=JsonRoute)
    for kind, model in KINDS.items():
        router.include_router(_setting_routes(service, kind, model))

    @router.get("/audit")
    def audit_trail(
        before: Annotated[int, Query(ge=0, lt=2**31)] = 2**31 - 1, limit: Annotated[int, Query(ge=1, le=1000)] = 100
    ) -> list[AuditRow]:
        """Newest first. `before` takes the last id of the previous page."""
        with service.database.transaction() as session:
            query = select(AuditRow).where(col(AuditRow.id) < before).order_by(col(AuditRow.id).desc()).limit(limit)
            return list(session.exec(query))

    return router
