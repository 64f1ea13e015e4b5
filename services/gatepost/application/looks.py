"""Use cases for staff who compare a vehicle with its earlier passages, and say which is the plate's own."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from gatepost.application.site import Site
from gatepost.domain.access import Gates
from gatepost.domain.appearances import OTHER_BODIES, History, Standing, Visit
from gatepost.domain.plate_keys import match_key
from gatepost.domain.rules.history import resembles
from gatepost.domain.rules.site import Camera
from gatepost.domain.spellings import stored_as
from gatepost.platform.errors import Conflict
from gatepost.storage import appearances as store
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.decisions import find_record, get_record
from gatepost.storage.pictures import picture_time
from gatepost.storage.registrations import find_registrations, registered_alike
from gatepost.storage.site_settings import get_setting
from gatepost.storage.verifications import delete_verifications

SHOWN = 3
"""How many passages of one vehicle are shown side by side. Chosen by judgement."""
MAX_OTHER_BODIES = 500
"""How many of the latest appearances that did not match are looked through for the list. Chosen by judgement."""


@dataclass(frozen=True)
class Shown:
    """A passage to look at."""

    decision: UUID
    camera: str
    time: datetime
    has_picture: bool


@dataclass(frozen=True)
class Comparison:
    """What a guard needs to compare a passage's vehicle with its plate's own."""

    earlier: list[Shown]
    unlike: bool
    """Whether it did not match, and nobody has yet said whose it is."""


@dataclass(frozen=True)
class TwoBodies:
    """A plate that was seen on another body than its own."""

    plate: str
    typed_plate: str
    holder: str | None
    own: list[Shown]
    others: list[Shown]
    passages: int
    """In how many passages it was on another body."""


def _shown(transaction: Transaction, visits: Iterable[Visit]) -> list[Shown]:
    """Returns the first few passages of these visits, each once."""
    first: dict[UUID, Visit] = {}
    for visit in visits:
        first.setdefault(visit.decision, visit)
    return [
        Shown(each.decision, each.camera, each.time, picture_time(transaction, each.decision) is not None)
        for each in list(first.values())[:SHOWN]
    ]


def _own(transaction: Transaction, plate: str, camera: str, before: datetime | None = None) -> list[Shown]:
    """Returns the latest passages of a plate's own vehicle, those of one camera first."""
    known = [each for each in store.visits_of_plate(transaction, plate) if each.standing is Standing.KNOWN]
    earlier = [each for each in known if before is None or each.time < before]
    return _shown(transaction, sorted(earlier, key=lambda each: each.camera != camera))


def compare(site: Site, decision: UUID, gates: Gates = None) -> Comparison:
    """Shows only the earlier passages that were at these gates."""
    with site.transaction() as transaction:
        record, visits = get_record(transaction, decision), store.visits_of_decision(transaction, decision)
        plate = record.corrected_plate or record.registration
        earlier = _own(transaction, plate, record.camera, record.time) if plate else []
        if gates is not None:
            found = {each: find_record(transaction, each.decision) for each in earlier}
            earlier = [each for each, past in found.items() if past and past.gate in gates]
    return Comparison(earlier, any(each.standing in OTHER_BODIES for each in visits))


def list_two_bodies(site: Site) -> list[TwoBodies]:
    """Returns each registered plate that was seen on another body and has not been dealt with, the latest first."""
    with site.transaction() as transaction:
        by_plate = defaultdict[str, list[Visit]](list)
        for visit in store.other_bodies(transaction, MAX_OTHER_BODIES):
            by_plate[visit.plate].append(visit)
        entries = find_registrations(transaction, [match_key(plate) for plate in by_plate])
        return [
            TwoBodies(
                *(plate, entry.typed_plate, entry.holder),
                own=_own(transaction, plate, visits[0].camera),
                others=_shown(transaction, visits),
                passages=len({each.decision for each in visits}),
            )
            for plate, visits in by_plate.items()
            if (entry := entries.get(plate))
        ]


def confirm_vehicle(site: Site, decision: UUID, replace: bool, by: str) -> None:
    """Takes a passage's vehicle to be its plate's own. With `replace`, the one that was known until now is not."""
    with site.transaction() as transaction:
        get_record(transaction, decision)
        if not (visits := store.visits_of_decision(transaction, decision)):
            raise Conflict("No appearance is kept for this passage.")
        plate = visits[0].plate
        if replace:
            others = [each for each in store.visits_of_plate(transaction, plate) if each.decision != decision]
            store.delete_visits(transaction, others)
            delete_verifications(transaction, plate)
            store.share(transaction, visits)
        else:  # Its earlier passages on the list are explained too.
            others = [each for each in store.visits_of_plate(transaction, plate) if each.standing in OTHER_BODIES]
            known = History(visits[0].camera, visits)
            store.delete_visits(
                transaction, [each for each in others if each.decision != decision and resembles(each, known)]
            )
        store.set_standing(transaction, visits, Standing.KNOWN)
        action = "plate.vehicle_replaced" if replace else "plate.vehicle_confirmed"
        audit(transaction, by, action, plate, plate=plate, decision=decision)


def dismiss_other_bodies(site: Site, plate: str, by: str) -> None:
    """Takes a plate off the list. Its own vehicle stays as it is known, so the other is held again if it returns."""
    with site.transaction() as transaction:
        key = stored_as(plate, registered_alike(transaction, plate))
        others = [each for each in store.visits_of_plate(transaction, key) if each.standing in OTHER_BODIES]
        store.delete_visits(transaction, others)
        audit(transaction, by, "plate.other_body_dismissed", key, plate=key)


def forget_cameras_appearances(site: Site, camera: str, by: str) -> None:
    """Forgets how all vehicles looked to a camera, after it has been moved far."""
    with site.transaction() as transaction:
        get_setting(transaction, Camera, camera)
        store.delete_cameras_appearances(transaction, camera, site.clock() + timedelta(seconds=1))
        audit(transaction, by, "camera.appearances_forgotten", camera)
