"""Checks of whether a registration may use this gate now. A check that is not called for is None."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from gatepost.domain.names import folded, name_key
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PASSED, Check, PolicyContext, Registration, failed
from gatepost.domain.rules.site import Group
from gatepost.domain.verdict import Result


def lapse(registration: Registration, wall_clock: datetime) -> Reason | None:
    """Why the registration is not valid at this time, or None if it is."""
    if registration.blocked:
        return Reason.BLOCKED
    if registration.valid_until and wall_clock > registration.valid_until:
        return Reason.EXPIRED
    if registration.valid_from and wall_clock < registration.valid_from:
        return Reason.NOT_YET_VALID
    return Reason.PASS_USED_UP if registration.entries_left == 0 else None


def governing(entries: Sequence[Registration], wall_clock: datetime) -> Registration:
    """The one of a plate's entries that applies: a block, or else the first that is valid now.

    `entries` lists the registration before the passes.
    """
    ranks = {Reason.BLOCKED: 0, None: 1, Reason.PASS_USED_UP: 2}
    return min(entries, key=lambda entry: ranks.get(lapse(entry, wall_clock), 3))


def governing_by_plate(
    registrations: Mapping[str, Registration], others: Sequence[Registration], wall_clock: datetime
) -> dict[str, Registration]:
    """The entry that applies to each vehicle, given the registrations and the blocks and passes.

    A block or a pass that was typed with O for 0, or I for 1, is the registered vehicle's. Where two registrations
    differ only so, it belongs to the one that it spells. If it spells neither, a block covers both.
    """
    entries = {plate: [entry] for plate, entry in registrations.items()}
    for other in others:
        alike = [plate for plate in entries if folded(plate) == folded(other.plate)]
        owners = alike if other.plate not in entries and (other.blocked or len(alike) == 1) else []
        for plate in owners or [other.plate]:
            entries.setdefault(plate, []).append(other.model_copy(update={"plate": plate}))
    return {plate: governing(found, wall_clock) for plate, found in entries.items()}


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
    if context.admitted or plate not in context.on_site:
        return PASSED
    return Check(Result.FAILED, Reason.PASSBACK if context.gate.anti_passback == "deny" else None)
