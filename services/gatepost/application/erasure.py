"""Use cases for making the site forget a plate, or how its vehicle looks."""

from gatepost.application.site import Site
from gatepost.domain.audit import ERASED
from gatepost.domain.names import folded
from gatepost.storage.appearances import delete_appearances
from gatepost.storage.audit import audit
from gatepost.storage.cameras import lock_all_cameras
from gatepost.storage.erasure import delete_plate


def erase_plate(site: Site, plate: str, by: str) -> int:
    """Erases all that is held about a plate, and returns how many decisions were deleted.

    The audit trail keeps who acted and when, but not on what.
    """
    cache = site.context_loader.cache
    with site.transaction() as transaction:
        lock_all_cameras(transaction)
        decisions = delete_plate(transaction, plate)
        audit(transaction, by, "plate.erased", ERASED, f"{decisions} decisions")
    if cache:
        cache.forget(folded(plate))
    site.database.purge_log()
    return decisions


def forget_appearance(site: Site, plate: str, by: str) -> None:
    """Forgets how a plate's vehicle looked, after a respray or a change of car."""
    with site.transaction() as transaction:
        delete_appearances(transaction, plate)
        audit(transaction, by, "plate.appearance_forgotten", plate)
