"""Use cases for the list of vehicles that are on site."""

from gatepost.application.site import Site
from gatepost.domain.plate_keys import match_key
from gatepost.domain.plates import Presence
from gatepost.domain.spellings import stored_as
from gatepost.platform.errors import NotFound
from gatepost.storage import presence as store
from gatepost.storage.audit import audit


def list_on_site(site: Site) -> list[Presence]:
    with site.transaction() as transaction:
        return store.all_present(transaction)


def mark_as_gone(site: Site, plate: str, by: str) -> None:
    """Takes a vehicle whose exit no camera saw off the list."""
    with site.transaction() as transaction:
        key = stored_as(plate, store.plates_on_site(transaction, [match_key(plate)]))
        if not store.take_presence(transaction, key):
            raise NotFound("This plate is not on site.")
        audit(transaction, by, "plate.marked_gone", key)
