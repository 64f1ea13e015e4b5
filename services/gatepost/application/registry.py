"""Use cases for the registry of vehicles."""

from collections.abc import Iterable

from gatepost.application.site import Site
from gatepost.application.spreadsheets.importing import parse_entry
from gatepost.domain.names import folded
from gatepost.domain.registry import Entry, Plan, plan_import, summary
from gatepost.domain.rules.context import Registration
from gatepost.platform.errors import Conflict, NotFound, UserError
from gatepost.storage import registrations as store
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction

NOT_REGISTERED = "This plate is not registered."


def list_registrations(site: Site) -> list[Registration]:
    with site.transaction() as transaction:
        return list(store.find_registrations(transaction).values())


def search_registrations(site: Site, text: str, after: str, limit: int) -> list[Registration]:
    """Returns the registrations whose plate, holder, make or model contains the text, from the plate `after` on."""
    with site.transaction() as transaction:
        return store.search_registrations(transaction, text.strip(), after, limit)


def export_registrations(site: Site, by: str) -> list[Registration]:
    """Returns all registrations, and audits that they were exported."""
    with site.transaction() as transaction:
        registrations = list(store.find_registrations(transaction).values())
        audit(transaction, by, "registry.exported", f"{len(registrations)} rows")
        return registrations


def get_registration(site: Site, plate: str) -> Registration:
    with site.transaction() as transaction:
        return _get(transaction, plate)


def find_governing_entry(site: Site, plate: str) -> Registration | None:
    """Returns the registration, visitor pass or block by which a plate would be judged now."""
    with site.transaction() as transaction:
        return site.context_loader.governing_entries(transaction, [folded(plate)], site.clock()).get(plate)


def find_holders(site: Site, plates: Iterable[str | None]) -> dict[str, str | None]:
    """Returns the holder of each plate that has a registration or a visitor pass."""
    with site.transaction() as transaction:
        return store.holders_of(transaction, [plate for plate in plates if plate])


def add_registration(site: Site, plate: str, cells: dict[str, str], by: str) -> Registration:
    """Registers a plate. The cells are read as one row of an import."""
    with site.transaction() as transaction:
        if store.find_registrations(transaction, [plate]):
            raise Conflict(f"{plate} is already registered.")
        _apply(transaction, [_parsed(site, plate, cells)], False, by)
        return _get(transaction, plate)


def change_registration(site: Site, plate: str, cells: dict[str, str], by: str) -> Registration:
    """Changes the given fields of a registration. The cells are read as one row of an import."""
    with site.transaction() as transaction:
        _get(transaction, plate)
        _apply(transaction, [_parsed(site, plate, cells)], False, by)
        return _get(transaction, plate)


def remove_registration(site: Site, plate: str, by: str) -> None:
    with site.transaction() as transaction:
        if not store.delete_registration(transaction, plate):
            raise NotFound(NOT_REGISTERED)
        audit(transaction, by, "registration.removed", plate)


def preview_import(site: Site, entries: list[Entry], replace: bool) -> Plan:
    """Returns what `apply_import` would do."""
    with site.transaction() as transaction:
        return _plan(transaction, entries, replace)


def apply_import(site: Site, entries: list[Entry], replace: bool, by: str) -> Plan:
    """Adds or updates all of the entries or none, and returns what was done. `replace` removes all other plates."""
    with site.transaction() as transaction:
        return _apply(transaction, entries, replace, by)


def _get(transaction: Transaction, plate: str) -> Registration:
    if (found := store.find_registrations(transaction, [plate]).get(plate)) is None:
        raise NotFound(NOT_REGISTERED)
    return found


def _parsed(site: Site, plate: str, cells: dict[str, str]) -> Entry:
    try:
        return parse_entry(cells | {"plate": plate}, None, site.settings.time_zone)
    except ValueError as error:
        raise UserError(f"Not saved: {error}.") from None


def _plan(transaction: Transaction, entries: list[Entry], replace: bool) -> Plan:
    only_plate = entries[0]["plate"] if len(entries) == 1 and not replace else None
    return plan_import(store.stored_entries(transaction, only_plate), entries, replace)


def _apply(transaction: Transaction, entries: list[Entry], replace: bool, by: str) -> Plan:
    store.begin_change(transaction)
    plan = _plan(transaction, entries, replace)
    store.apply_plan(transaction, plan)
    if len(plan) == 1:
        change, entry = plan[0]
        audit(transaction, by, f"registration.{change}", entry["plate"], "blocked" * entries[0].get("blocked", False))
    else:
        audit(transaction, by, "registry.imported", f"{len(entries)} rows", str(summary(plan)))
    return plan
