"""The use case for a guard's word that a vehicle's permit is on its windshield."""

from datetime import date, datetime
from uuid import UUID

from gatepost.application.site import Site
from gatepost.domain.appearances import OTHER_BODIES, Standing, Verification
from gatepost.domain.editions import Term
from gatepost.domain.names import name_key
from gatepost.domain.plate_keys import match_key
from gatepost.domain.reasons import Reason
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.issued_permits import in_force
from gatepost.domain.rules.site import Gate
from gatepost.domain.rules.windshield import marks_of
from gatepost.platform.errors import Conflict, NotFound
from gatepost.storage.appearances import set_standing, visits_of_decision
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.decisions import get_record
from gatepost.storage.examples import enrolled_classes
from gatepost.storage.registrations import find_registrations
from gatepost.storage.site_settings import find_setting
from gatepost.storage.verifications import is_verified_by, save_verification, withdraw_verification


def _first_to_end(enrolled: EnrolledClasses, design: str, wall_clock: datetime) -> str:
    """Returns the valid edition that ends first. A guard does not say which it is, and no word may outlast it."""
    terms = enrolled.editions.get(name_key(design), {"": Term()})
    if not (valid := [each for each in terms if enrolled.is_current(design, each, wall_clock)]):
        raise Conflict(f"No permit of the design {design!r} is valid today.")
    return min(valid, key=lambda each: terms[each].last_day or date.max)


def take_word(
    site: Site, transaction: Transaction, record: DecisionRecord, index: int | None, design: str | None
) -> str:
    """Stores a guard's word as a verification, and returns the plate. Without `design`, it is the registered one."""
    plate, verdict = record.corrected_plate or record.registration or "", record.verdict
    now = site.context_loader.wall_clock(site.clock())
    entry = find_registrations(transaction, [match_key(plate)]).get(plate)
    entry = entry and in_force(entry, now)
    if entry is None or not (design := design or entry.permit):
        raise Conflict("This passage has no registration that names a permit.")
    if verdict is None or verdict.windshield is None or not verdict.stickers:
        raise Conflict("The camera saw no sticker, so there is none that it could look for another time.")
    if index is not None and index >= len(verdict.stickers):
        raise NotFound("This decision has no such sticker.")
    visits = visits_of_decision(transaction, record.id)
    if any(each.standing in OTHER_BODIES for each in visits):
        raise Conflict("This vehicle does not look like its plate's own. First say whether it is the same vehicle.")
    marks = marks_of(verdict.windshield, verdict.stickers)
    permits = marks if index is None else [marks.pop(index)]
    edition = _first_to_end(enrolled_classes(transaction), design, now)
    gate = find_setting(transaction, Gate, record.gate)
    in_shadow = (gate and gate.shadow) or any(each.shadow_gate for each in visits)
    save_verification(
        transaction,
        Verification(design=design, edition=edition, marks=permits, others=[] if index is None else marks),
        decision=record.id,
        camera=record.camera,
        plate=plate,
        time=record.time,
        shadow_gate=record.gate if in_shadow else None,
    )
    if name_key(design) == name_key(entry.permit or design) and Reason.MAKE_MODEL_MISMATCH not in verdict.reasons:
        set_standing(transaction, visits, Standing.KNOWN)  # Or one that comes only by night would never match.
    return plate


def vouch_for_permit(site: Site, decision: UUID, index: int | None, by: str) -> None:
    """Takes a guard's word for a sticker. If none is named, all that were seen must stay in their places."""
    with site.transaction() as transaction:
        plate = take_word(site, transaction, get_record(transaction, decision), index, None)
        audit(transaction, by, "plate.permit_vouched_for", plate, plate=plate, decision=decision)


def withdraw_word(site: Site, decision: UUID, by: str) -> None:
    """Stops a passage from counting as a verification."""
    with site.transaction() as transaction:
        get_record(transaction, decision)
        withdraw_verification(transaction, decision)
        audit(transaction, by, "decision.permit_withdrawn", str(decision), decision=decision)


def counts_as_verification(site: Site, decision: UUID) -> bool:
    with site.transaction() as transaction:
        return is_verified_by(transaction, decision)
