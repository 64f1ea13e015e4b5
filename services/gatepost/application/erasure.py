"""Use cases for making the site forget a plate, or how its vehicle looks."""

from gatepost.application.retraining import relearn_plates
from gatepost.application.site import Site
from gatepost.domain.audit import ERASED
from gatepost.domain.erasure import ErasedPlate
from gatepost.domain.plate_keys import match_key
from gatepost.domain.spellings import may_spell, stored_as
from gatepost.platform.errors import Conflict
from gatepost.storage.appearances import delete_appearances
from gatepost.storage.audit import audit
from gatepost.storage.cameras import lock_all_cameras
from gatepost.storage.database import Transaction
from gatepost.storage.erasure import delete_plate, is_recorded
from gatepost.storage.registrations import registered_alike


def erase_plate(site: Site, plate: str, by: str) -> int:
    """Erases all that is held about a plate, in any spelling, and returns how many decisions were deleted.

    The audit trail keeps who acted and when, but not on what.
    """
    cache = site.context_loader.cache
    with site.transaction() as transaction:
        lock_all_cameras(transaction)
        decisions = delete_plate(transaction, _to_erase(transaction, plate))
        relearn_plates(transaction)  # The head may have learned from crops of this plate that have since expired.
        audit(transaction, by, "plate.erased", ERASED, f"{decisions} decisions")
    if cache:
        cache.forget(match_key(plate))
    site.database.purge_log()
    return decisions


def _to_erase(transaction: Transaction, plate: str) -> ErasedPlate:
    """Erasing cannot be undone, so a registration that the plate only resembles is neither guessed at nor ignored."""
    alike = registered_alike(transaction, plate)
    key = stored_as(plate, alike)
    resembled = [each.typed_plate for each in alike.values() if may_spell(plate, each.plate)]
    if resembled and key not in alike and not is_recorded(transaction, key):
        raise Conflict(f"Nothing was erased. {plate} is not registered. Do you mean {' or '.join(resembled)}?")
    return ErasedPlate(key, frozenset(alike.keys() - {key}))


def forget_appearance(site: Site, plate: str, by: str) -> None:
    """Forgets how a plate's vehicle looked, after a respray or a change of car."""
    with site.transaction() as transaction:
        key = stored_as(plate, registered_alike(transaction, plate))
        delete_appearances(transaction, key)
        audit(transaction, by, "plate.appearance_forgotten", key, plate=key)
