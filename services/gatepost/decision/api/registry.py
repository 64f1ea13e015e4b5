"""Routes for the registry."""

from typing import Annotated

from fastapi import Response
from pydantic import BaseModel

from gatepost.application import registry
from gatepost.application.spreadsheets.dates import DateOrder
from gatepost.application.spreadsheets.importing import exported_rows, read_import
from gatepost.application.spreadsheets.sheet import MAX_BYTES
from gatepost.decision.context import CurrentSite, api_router, file_body, returns
from gatepost.decision.downloads import csv_download
from gatepost.decision.fields import Limit, PlateText, Text
from gatepost.decision.permissions import needs
from gatepost.decision.schemas import Details, Listed, listed
from gatepost.domain.access import Permission
from gatepost.domain.registry import Change, Changes, summary
from gatepost.domain.rules.context import Registration
from gatepost.web.auth import CurrentCaller
from gatepost.web.bodies import body_within

router = api_router("registry", Permission.CHANGE_REGISTRY)
MAX_PREVIEWED = 200
"""How many changed rows an import's report lists. Chosen by judgement."""


class NewRegistration(Details):
    """A plate to register, with its fields."""

    plate: PlateText


class Planned(Listed):
    """One row of an import, with what it changes."""

    change: Change


class ImportReport(BaseModel):
    """What an import changed, or would change."""

    applied: bool
    counts: Changes
    rows: list[Planned]
    """The first rows that change, removals first. An update shows only the cells that the file gives."""
    ignored_columns: list[str]
    warnings: list[str]
    """Sentences about the plates that a camera cannot admit on their own."""


@router.get("/registrations", dependencies=needs(Permission.READ_REGISTRY))
def list_registrations(site: CurrentSite, search: Text = "", after: Text = "", limit: Limit = 100) -> list[Listed]:
    """Lists registrations in order of plate.

    `search` is part of a plate, holder, make or model. `after` takes the last plate of the previous page.
    """
    return [listed(each) for each in registry.search_registrations(site, search, after, limit)]


@router.get("/registrations.csv", **returns("text/csv"))
def export_registrations(site: CurrentSite, caller: CurrentCaller) -> Response:
    return csv_download("registrations.csv", exported_rows(registry.export_registrations(site, caller.by)))


@router.get("/registrations/{plate}", dependencies=needs(Permission.READ_REGISTRY))
def get_registration(plate: PlateText, site: CurrentSite) -> Listed:
    return listed(registry.get_registration(site, plate))


@router.post("/registrations", status_code=201)
def add_registration(new: NewRegistration, caller: CurrentCaller, site: CurrentSite) -> Listed:
    return listed(registry.add_registration(site, new.plate, new.cells(), caller.by))


@router.patch("/registrations/{plate}")
def change_registration(plate: PlateText, details: Details, caller: CurrentCaller, site: CurrentSite) -> Listed:
    return listed(registry.change_registration(site, plate, details.cells(), caller.by))


@router.delete("/registrations/{plate}", status_code=204)
def remove_registration(plate: PlateText, caller: CurrentCaller, site: CurrentSite) -> None:
    registry.remove_registration(site, plate, caller.by)


@router.post("/imports", openapi_extra=file_body("text/csv", "application/octet-stream"))
def import_registrations(
    file: Annotated[bytes, body_within(MAX_BYTES)],
    caller: CurrentCaller,
    site: CurrentSite,
    apply: bool = False,
    replace: bool = False,
    date_order: DateOrder | None = None,
) -> ImportReport:
    """Previews what a CSV or xlsx file would change. With `apply`, it changes all of that or nothing."""
    found = read_import(file, site.settings.time_zone, date_order)
    if apply:
        plan = registry.apply_import(site, found.entries, replace, caller.by)
    else:
        plan = registry.preview_import(site, found.entries, replace)
    changing = sorted((step for step in plan if step[0] != "unchanged"), key=lambda step: step[0] != "removed")
    rows = []
    for change, entry in changing[:MAX_PREVIEWED]:
        cells = listed(Registration(**entry)).model_dump()
        rows.append(Planned(**cells | {"status": cells["status"] if "blocked" in entry else None}, change=change))
    return ImportReport(
        applied=apply, counts=summary(plan), rows=rows, ignored_columns=found.ignored_columns, warnings=found.warnings
    )
