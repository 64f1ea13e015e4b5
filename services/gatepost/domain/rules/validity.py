"""Checks of whether a registration may use this gate now. A check that is not called for is None."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from gatepost.domain.names import name_key
from gatepost.domain.plate_keys import folded, plate_key
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PASSED, Check, PolicyContext, Registration, failed
from gatepost.domain.rules.issued_permits import in_force, permit_lapse
from gatepost.domain.rules.site import Group
from gatepost.domain.spellings import may_spell, named_by
from gatepost.domain.verdict import Result


def lapse(registration: Registration, wall_clock: datetime) -> Reason | None:
    """Why the registration is not valid at this time, or None if it is."""
    if registration.blocked:
        return Reason.BLOCKED
    if registration.valid_until and wall_clock > registration.valid_until:
        return Reason.EXPIRED
    if registration.valid_from and wall_clock < registration.valid_from:
        return Reason.NOT_YET_VALID
    return Reason.PASS_USED_UP if registration.entries_left == 0 else permit_lapse(registration, wall_clock)


def governing(entries: Sequence[Registration], wall_clock: datetime) -> Registration:
    """The one of a plate's entries that applies: a block, or else the first that is valid now.

    `entries` lists the registration before the passes.
    """
    ranks = {Reason.BLOCKED: 0, None: 1, Reason.PASS_USED_UP: 2}
    first, *others = sorted(entries, key=lambda entry: ranks.get(lapse(entry, wall_clock), 3))
    spare = next((each for each in others if each.visitor_pass), None)
    if spare is None or first.blocked or first.visitor_pass:
        return first
    # A pass stands in for a permit or for hours, and not for being the registered car.
    spare = spare.model_copy(update={"make": first.make, "model": first.model})
    return first.model_copy(update={"spare_pass": spare})


def governing_by_plate(
    registrations: Mapping[str, Registration], others: Sequence[Registration], wall_clock: datetime
) -> dict[str, Registration]:
    """The entry that applies to each vehicle, given the registrations and the blocks and passes.

    A block covers every grouping of its plate, and so does a registration's blocked status.
    """
    entries = {plate: [in_force(entry, wall_clock)] for plate, entry in registrations.items()}
    for other in [*(each for each in registrations.values() if each.blocked), *others]:
        for plate in _owners(other, entries) or [other.plate]:
            found = entries.setdefault(plate, [])
            known = found[0] if found else other
            blocked = Registration(plate=plate, holder=known.holder, holder_id=known.holder_id, blocked=True)
            entry = blocked if other.blocked else other
            found.append(entry.model_copy(update={"plate": plate, "typed_plate": known.typed_plate}))
    return {plate: governing(found, wall_clock) for plate, found in entries.items()}


def _owners(other: Registration, plates: Collection[str]) -> list[str]:
    """The known plates that a block or a pass is for.

    One that was typed with O for 0, or I for 1, is the known vehicle's. Where two plates differ only so, it belongs to
    the one that it spells. If it could be several, a block covers them all, and a pass is for none of them.
    """
    same_key = [plate for plate in plates if plate_key(plate) == plate_key(other.plate)]
    alike = same_key or [plate for plate in plates if may_spell(other.plate, plate)]
    if other.blocked:
        return alike
    owners = named_by(other.typed_plate, same_key) if same_key else alike
    return owners if len(owners) == 1 else []


def check_validity(registration: Registration, context: PolicyContext) -> Check:
    """Checks that the registration is valid now. A used-up pass still covers the visit that used it up."""
    reason = lapse(registration, context.wall_clock)
    if reason is None or (reason is Reason.PASS_USED_UP and (context.admitted or context.leaving)):
        return PASSED
    return failed(reason)


def _group(registration: Registration | None, context: PolicyContext) -> Group | None:
    return context.groups.get(name_key(registration.group)) if registration and registration.group else None


def check_gate(registration: Registration, context: PolicyContext) -> Check | None:
    """Checks that the registration's group may use this gate."""
    if registration.group is None:
        return None
    group = _group(registration, context)
    if group is None:
        return Check(Result.NOT_SEEN, Reason.GROUP_UNKNOWN)
    if group.gates is None or context.camera is None:
        return None
    return PASSED if context.camera.gate in group.gates else failed(Reason.WRONG_GATE)


def check_hours(registration: Registration | None, context: PolicyContext) -> Check | None:
    """Checks the time against both the gate's hours and the group's."""
    group = _group(registration, context)
    timetables = [hours for hours in (context.gate.hours, group.hours if group else []) if hours]
    if not timetables:
        return None
    is_open = all(any(each.include(context.wall_clock) for each in hours) for hours in timetables)
    return PASSED if is_open else failed(Reason.OUT_OF_HOURS)


def check_passback(plate: str, context: PolicyContext) -> Check | None:
    """Checks that the plate is not already on site. In `flag` mode a failure has no reason, and so admits."""
    if context.gate.anti_passback == "off" or context.leaving:
        return None
    # Only the registry tells apart two plates that differ in O and 0.
    strangers = {folded(each) for each in context.on_site if each not in context.registry}
    if context.admitted or not (plate in context.on_site or folded(plate) in strangers):
        return PASSED
    return Check(Result.FAILED, Reason.PASSBACK if context.gate.anti_passback == "deny" else None)
