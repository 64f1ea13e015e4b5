"""Use cases for the registry of vehicles."""

from gatepost.application.site import Site
from gatepost.application.spreadsheets.entries import parse_entry
from gatepost.domain.plate_keys import match_key
from gatepost.domain.registry import Entry, Plan, plan_import, summary
from gatepost.domain.rules.context import Registration
from gatepost.domain.spellings import named_by, stored_as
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


def find_candidates(site: Site, plate: str) -> dict[str, Registration]:
    """Returns the registration, visitor pass or block that applies now to each plate that reads as this one does."""
    with site.transaction() as transaction:
        return site.context_loader.governing_entries(transaction, [match_key(plate)], site.clock())


def require_readable(plate: str) -> None:
    """Refuses a plate that no read could ever match."""
    if not match_key(plate):
        raise UserError(f"{plate} has no Latin-looking letter or digit, so no camera can match it.")


def add_registration(site: Site, plate: str, cells: dict[str, str], by: str) -> Registration:
    """Registers a plate. The cells are read as one row of an import."""
    require_readable(plate)
    with site.transaction() as transaction:
        alike = store.registered_alike(transaction, plate)
        if known := alike.get(stored_as(plate, alike)):
            hint = (
                "" if named_by(plate, [known.typed_plate]) else f" To keep {plate} too, import a file that lists both."
            )
            raise Conflict(f"{known.typed_plate} is already registered.{hint}")
        _apply(transaction, [_parsed(site, plate, cells)], False, by)
        return _get(transaction, plate)


def change_registration(site: Site, plate: str, cells: dict[str, str], by: str) -> Registration:
    """Changes the given fields of a registration. The cells are read as one row of an import."""
    with site.transaction() as transaction:
        _apply(transaction, [_parsed(site, _get(transaction, plate).typed_plate, cells)], False, by)
        return _get(transaction, plate)


def remove_registration(site: Site, plate: str, by: str) -> None:
    with site.transaction() as transaction:
        key = _get(transaction, plate).plate
        if not store.delete_registration(transaction, key):
            raise NotFound(NOT_REGISTERED)
        audit(transaction, by, "registration.removed", key, plate=key)


def preview_import(site: Site, entries: list[Entry], replace: bool) -> Plan:
    """Returns what `apply_import` would do."""
    with site.transaction() as transaction:
        return _plan(transaction, entries, replace)


def apply_import(site: Site, entries: list[Entry], replace: bool, by: str) -> Plan:
    """Adds or updates all of the entries or none, and returns what was done. `replace` removes all other plates."""
    with site.transaction() as transaction:
        return _apply(transaction, entries, replace, by)


def _get(transaction: Transaction, plate: str) -> Registration:
    alike = store.registered_alike(transaction, plate)
    if (found := alike.get(stored_as(plate, alike))) is None:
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
        detail = "blocked" * entries[0].get("blocked", False)
        audit(transaction, by, f"registration.{change}", entry["plate"], detail, plate=entry["plate"])
    else:
        audit(transaction, by, "registry.imported", f"{len(entries)} rows", str(summary(plan)))
    return plan
