"""A manager's pages."""

from typing import Annotated

from fastapi import Query, Request, Response
from sqlmodel import select

from gatepost.decision.api import accounts, decisions, gates, models, plates, registry, site
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import Service, Store
from gatepost.decision.fields import PlateText, Text
from gatepost.domain.access import Role
from gatepost.domain.rules.site import DAYS, Camera, Gate, Group, Name, Webhook
from gatepost.storage.site_settings import all_settings, get_setting
from gatepost.storage.tables import SnapshotRow

router = page_router(Role.ADMIN)
ROWS = 100


@router.get("/registrations")
def registrations(render: Render, service: Service, session: Store, search: Text = "", after: Text = "") -> Response:
    found = registry.list_registrations(session, search, after, ROWS + 1)
    return render(
        "registrations",
        rows=found[:ROWS],
        more=len(found) > ROWS,
        search=search,
        today=str(service.clock().astimezone(service.settings.time_zone).date()),
        blocks=plates.block_list(session),
    )


@router.get("/registration")
def registration(render: Render, session: Store, plate: PlateText | None = None) -> Response:
    entry = registry.get_registration(plate, session) if plate else None
    return render(
        "registration", entry=entry, designs=models.list_designs(session), groups=all_settings(session, Group)
    )


@router.get("/import")
def import_page(render: Render) -> Response:
    return render("import")


@router.get("/permits")
def permits(render: Render, session: Store) -> Response:
    return render("permits", designs=models.list_designs(session))


@router.get("/cameras")
def cameras(render: Render, service: Service, session: Store) -> Response:
    return render("cameras", cameras=all_settings(session, Camera), health=gates.cameras_health(service, session))


@router.get("/cameras/{name}")
def camera(render: Render, name: Name, request: Request, service: Service, session: Store) -> Response:
    return render(
        "camera",
        name=name,
        camera=get_setting(session, Camera, name),
        health=next(each for each in gates.cameras_health(service, session) if each.camera == name),
        gates=all_settings(session, Gate),
        snapshot=session.exec(select(SnapshotRow.time).where(SnapshotRow.camera == name)).first(),
        address=(service.settings.gateway_address or str(request.base_url)).rstrip("/"),
    )


@router.get("/gates")
def gates_page(render: Render, session: Store) -> Response:
    return render("gates", gates=all_settings(session, Gate), groups=all_settings(session, Group), days=DAYS)


@router.get("/webhooks")
def webhooks(render: Render, session: Store) -> Response:
    return render("webhooks", webhooks=all_settings(session, Webhook), events=Webhook.model_fields["events"].default)


@router.get("/accounts")
def accounts_page(render: Render, session: Store) -> Response:
    return render("accounts", users=accounts.list_users(session), keys=accounts.list_keys(session))


@router.get("/try")
def try_page(render: Render) -> Response:
    return render("try")


@router.get("/charts")
def charts(render: Render, service: Service, session: Store, days: Annotated[int, Query(ge=1, le=90)] = 7) -> Response:
    return render("charts", figures=decisions.get_statistics(service, session, days), days=days)


@router.get("/audit")
def audit_page(
    render: Render, session: Store, before: Annotated[int, Query(ge=0, le=site.LAST_ID)] = site.LAST_ID
) -> Response:
    return render("audit", rows=site.audit_trail(session, before, ROWS), page_size=ROWS)
