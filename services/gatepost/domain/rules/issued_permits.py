"""The rules for a vehicle to which permits have been issued. From the first one's start, it needs one that is valid."""

from collections.abc import Iterable
from datetime import datetime

from gatepost.domain.holders import IssuedPermit
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PASSED, Check, PolicyContext, Registration, failed


def is_void(permit: IssuedPermit, registration: Registration) -> bool:
    """Whether staff have ended it for this vehicle, or the plate has gone to another holder."""
    return permit.withdrawn or permit.taken_off or permit.holder_id != registration.holder_id


def _current(registration: Registration, wall_clock: datetime) -> list[IssuedPermit]:
    return [each for each in registration.permits if each.has_begun(wall_clock) and not each.has_ended(wall_clock)]


def valid_permits(registration: Registration, wall_clock: datetime) -> list[IssuedPermit]:
    """Its permits that are valid now. Those without a limit come first, so that they spare the shared ones."""
    valid = [each for each in _current(registration, wall_clock) if not is_void(each, registration)]
    return sorted(valid, key=lambda each: each.max_on_site is not None)


def permit_lapse(registration: Registration, wall_clock: datetime) -> Reason | None:
    """Why none of its permits is valid, or None if one is or if it needs none."""
    if not registration.permits or valid_permits(registration, wall_clock):
        return None
    if _current(registration, wall_clock):
        return Reason.PERMIT_WITHDRAWN
    if registration.permit and not any(each.has_begun(wall_clock) for each in registration.permits):
        return None  # Next year's has been entered early, and the registration names this year's.
    coming = any(not each.has_begun(wall_clock) and not is_void(each, registration) for each in registration.permits)
    return Reason.NOT_YET_VALID if coming else Reason.EXPIRED


def in_force(registration: Registration, wall_clock: datetime) -> Registration:
    """The registration as its first valid permit makes it, with each further one as an alternative."""
    ways = [
        registration.model_copy(update={"permit": each.design or registration.permit, "under": each})
        for each in valid_permits(registration, wall_clock)
    ]
    return ways[0].model_copy(update={"alternatives": ways[1:]}) if ways else registration


def limited_permits(registrations: Iterable[Registration]) -> set[str]:
    """The keys of their permits whose vehicles on site must be counted."""
    return {permit.key for each in registrations for permit in each.permits if permit.max_on_site}


def check_places(registration: Registration, context: PolicyContext) -> Check | None:
    """Checks that the permit has a place left on site."""
    permit = registration.under
    if permit is None or permit.max_on_site is None or context.leaving:
        return None
    others = context.on_site_by_permit.get(permit.key, frozenset()) - {registration.plate}
    return PASSED if context.admitted or len(others) < permit.max_on_site else failed(Reason.PERMIT_FULL)
