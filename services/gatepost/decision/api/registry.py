"""Registrations."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel

from gatepost.application.registry.dates import DateOrder
from gatepost.application.registry.importing import as_cells, exported_rows, parse_entry, read_import
from gatepost.application.registry.sheet import MAX_BYTES
from gatepost.decision.context import ADMINS, Service, Store, api_router, file_body, returns
from gatepost.decision.downloads import csv_download
from gatepost.decision.fields import PlateText, Text
from gatepost.domain.rules.context import Registration
from gatepost.platform.errors import Conflict, NotFound, UserError
from gatepost.storage import registrations as store
from gatepost.storage.audit import audit
from gatepost.web.auth import CurrentCaller
from gatepost.web.bodies import body_within

router = api_router("registry")
PREVIEWED = 200


class Details(BaseModel, extra="forbid"):
    """As the cells of an import: what is left out stays, and a blank clears its field."""

    holder: Text | None = None
    make: Text | None = None
    model: Text | None = None
    permit: Text | None = None
    group: Text | None = None
    valid_from: Text | None = None
    valid_until: Text | None = None
    status: Literal["active", "blocked"] | None = None


class Listed(Details):
    plate: str
    weak: bool
    """Admitted on its plate alone."""


class NewRegistration(Details):
    plate: PlateText


class Planned(Listed):
    change: store.Change


class ImportReport(BaseModel):
    applied: bool
    counts: store.Changes
    rows: list[Planned]
    """The first 200 that change, removals first. Of an update, the cells that the file gives."""
    ignored_columns: list[str]


def listed(registration: Registration) -> Listed:
    weak = not (registration.permit or registration.make or registration.model)
    return Listed.model_validate(as_cells(registration) | {"weak": weak})


@router.get("/registrations")
def list_registrations(
    session: Store, search: Text = "", after: Text = "", limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[Listed]:
    """By plate. `search` is part of a plate, holder, make or model; `after` takes the previous page's last plate."""
    return [listed(each) for each in store.search_registrations(session, search.strip(), after, limit)]


@router.get("/registrations.csv", dependencies=ADMINS, **returns("text/csv"))
def export_registrations(session: Store, caller: CurrentCaller) -> Response:
    registrations = store.find_registrations(session).values()
    audit(session, caller.name, "registry.exported", f"{len(registrations)} rows")
    return csv_download("registrations.csv", exported_rows(registrations))


@router.get("/registrations/{plate}")
def get_registration(plate: PlateText, session: Store) -> Listed:
    if (found := store.find_registrations(session, [plate]).get(plate)) is None:
        raise NotFound("This plate is not registered.")
    return listed(found)


def _save(plate: str, details: Details, caller: CurrentCaller, service: Service, session: Store) -> Listed:
    cells = {field: (text or "").strip() for field, text in details.model_dump(exclude_unset=True).items()}
    try:
        entry = parse_entry(cells | {"plate": plate}, None, service.settings.time_zone)
    except ValueError as error:
        raise UserError(f"Not saved: {error}.") from None
    store.apply_import(session, [entry], False, caller.name)
    return get_registration(plate, session)


@router.post("/registrations", status_code=201, dependencies=ADMINS)
def add_registration(new: NewRegistration, caller: CurrentCaller, service: Service, session: Store) -> Listed:
    if store.find_registrations(session, [new.plate]):
        raise Conflict(f"{new.plate} is already registered.")
    return _save(new.plate, new, caller, service, session)


@router.patch("/registrations/{plate}", dependencies=ADMINS)
def change_registration(
    plate: PlateText, details: Details, caller: CurrentCaller, service: Service, session: Store
) -> Listed:
    get_registration(plate, session)
    return _save(plate, details, caller, service, session)


@router.delete("/registrations/{plate}", status_code=204, dependencies=ADMINS)
def remove_registration(plate: PlateText, caller: CurrentCaller, session: Store) -> None:
    if not store.remove_registration(session, plate):
        raise NotFound("This plate is not registered.")
    audit(session, caller.name, "registration.removed", plate)


@router.post("/imports", dependencies=ADMINS, openapi_extra=file_body("text/csv", "application/octet-stream"))
def import_registrations(
    file: Annotated[bytes, body_within(MAX_BYTES)],
    caller: CurrentCaller,
    service: Service,
    session: Store,
    apply: bool = False,
    replace: bool = False,
    date_order: DateOrder | None = None,
) -> ImportReport:
    """A preview of what a CSV or xlsx file would change. With `apply`, it changes all of that or nothing."""
    found = read_import(file, service.settings.time_zone, date_order)
    if apply:
        plan = store.apply_import(session, found.entries, replace, caller.name)
    else:
        plan = store.plan_import(session, found.entries, replace)
    changing = sorted((step for step in plan if step[0] != "unchanged"), key=lambda step: step[0] != "removed")
    rows = []
    for change, entry in changing[:PREVIEWED]:
        cells = listed(Registration(**entry)).model_dump()
        rows.append(Planned(**cells | {"status": cells["status"] if "blocked" in entry else None}, change=change))
    return ImportReport(applied=apply, counts=store.summary(plan), rows=rows, ignored_columns=found.ignored_columns)
