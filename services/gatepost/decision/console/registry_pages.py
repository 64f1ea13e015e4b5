"""The pages for registrations, holders and imports."""

from uuid import UUID

from fastapi import Response

from gatepost.application import blocks, holders, imports, issued_permits, permits, registry
from gatepost.application.audit import audit_registry_search
from gatepost.application.site import Site
from gatepost.application.site_settings import list_settings
from gatepost.application.spreadsheets.fields import USES
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.fields import PlateText, Text
from gatepost.decision.permissions import needs
from gatepost.decision.registry_schemas import ImportNumber, listed_holders, listed_permit, with_standings
from gatepost.domain.access import Permission
from gatepost.domain.imports.differences import differences
from gatepost.domain.registry import DEFAULT_SOURCE, MAX_IMPORT_NUMBER, STAFF
from gatepost.domain.rules.site import Group
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.READ_REGISTRY)
IMPORTERS = needs(Permission.CHANGE_REGISTRY)
PAGE_ROWS = 100
"""How many registrations, holders or imports one page lists. Chosen by judgement."""
CHANGES_SHOWN = 10
"""How many of the latest changes by imports a registration's page lists. Chosen by judgement."""


def _designs(site: Site) -> list[str]:
    return [each.name for each in permits.list_designs(site) if not each.retired]


@router.get("/registrations")
def registrations_page(
    render: Render, site: CurrentSite, caller: CurrentCaller, search: Text = "", after: Text = ""
) -> Response:
    found = registry.search_registrations(site, search, after, PAGE_ROWS + 1)
    audit_registry_search(site, search, found, caller.by)
    rows, more = with_standings(site, found[:PAGE_ROWS]), len(found) > PAGE_ROWS
    return render("registrations", rows=rows, more=more, search=search, blocks=blocks.list_blocks(site))


@router.get("/registration")
def registration_page(
    render: Render, site: CurrentSite, plate: PlateText | None = None, new: Text = "", holder: UUID | None = None
) -> Response:
    entry = with_standings(site, [registry.get_registration(site, plate)])[0] if plate else None
    changes = registry.list_import_changes(site, entry.plate, CHANGES_SHOWN) if entry else []
    return render(
        "registration",
        entry=entry,
        new=new,
        holder=holders.get_holder(site, holder).holder if holder else None,
        changes=[(past, change.kind, differences(change)) for past, change in changes if change.kind != "unchanged"],
        designs=_designs(site),
        groups=list_settings(site, Group),
        STAFF=STAFF,
    )


@router.get("/holders")
def holders_page(render: Render, site: CurrentSite, search: Text = "", after: UUID | None = None) -> Response:
    found = holders.search_holders(site, search, after, PAGE_ROWS + 1)
    return render("holders", rows=found[:PAGE_ROWS], more=len(found) > PAGE_ROWS, search=search)


@router.get("/holders/{holder_id}")
def holder_page(render: Render, holder_id: UUID, site: CurrentSite) -> Response:
    holding, now = holders.get_holder(site, holder_id), site.context_loader.wall_clock(site.clock())
    covers = issued_permits.list_permits(site, holding.vehicles)
    shown = [(listed_permit(each), each.permit.has_begun(now), each.permit.has_ended(now)) for each in covers]
    return render("holder", holder=listed_holders(site, [holding])[0], permits=shown, designs=_designs(site))


@router.get("/import", dependencies=IMPORTERS)
def import_page(render: Render, site: CurrentSite, before: ImportNumber = MAX_IMPORT_NUMBER) -> Response:
    found, sources = imports.list_imports(site, before, PAGE_ROWS + 1), [DEFAULT_SOURCE, *imports.list_sources(site)]
    return render("import", rows=found[:PAGE_ROWS], more=len(found) > PAGE_ROWS, sources=sources, uses=USES)


@router.get("/import/{number}", dependencies=IMPORTERS)
def past_import_page(render: Render, number: ImportNumber, site: CurrentSite) -> Response:
    return render("past_import", past=imports.get_summary(site, number))
