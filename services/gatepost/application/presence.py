"""Use cases for the list of vehicles that are on site."""

from gatepost.application.site import Site
from gatepost.domain.access import Gates, is_among
from gatepost.domain.plate_keys import match_key
from gatepost.domain.plates import Presence
from gatepost.domain.spellings import stored_as
from gatepost.platform.errors import NotFound
from gatepost.storage import presence as store
from gatepost.storage.audit import audit


def list_on_site(site: Site, gates: Gates = None) -> list[Presence]:
    """Returns the vehicles that entered by these gates and have not left."""
    with site.transaction() as transaction:
        return [each for each in store.all_present(transaction) if is_among(each.gate, gates)]


def mark_as_gone(site: Site, plate: str, by: str, gates: Gates = None) -> None:
    """Takes a vehicle whose exit no camera saw off the list."""
    with site.transaction() as transaction:
        key = stored_as(plate, store.plates_on_site(transaction, [match_key(plate)]))
        taken = store.take_presence(transaction, key)
        if not taken or not is_among(taken.gate, gates):
            raise NotFound("This plate is not on site.")
        audit(transaction, by, "plate.marked_gone", key, plate=key)
