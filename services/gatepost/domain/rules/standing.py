"""What a gate would do with a registration's own vehicle if it came now, and why."""

from datetime import datetime

from gatepost.domain.frozen import Frozen
from gatepost.domain.names import name_key
from gatepost.domain.plate_keys import is_wholly_readable
from gatepost.domain.reasons import IN_WORDS, Reason
from gatepost.domain.registry import who
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.issued_permits import check_places, is_void
from gatepost.domain.rules.second_factor import MOTORCYCLES
from gatepost.domain.rules.validity import check_hours, lapse
from gatepost.domain.verdict import Outcome


class Standing(Frozen):
    """The outcome that a registered vehicle can expect, if the camera sees it well."""

    outcome: Outcome
    reason: Reason | None = None
    label: str
    why: str


def _denied(reason: Reason, label: str, why: str | None = None) -> Standing:
    return Standing(outcome=Outcome.DENY, reason=reason, label=label, why=why or IN_WORDS[reason])


def _held(reason: Reason, label: str, why: str | None = None) -> Standing:
    return Standing(outcome=Outcome.REVIEW, reason=reason, label=label, why=why or IN_WORDS[reason])


def _lapsed(entry: Registration, reason: Reason, now: datetime) -> Standing:
    permits = [each for each in entry.permits if not is_void(each, entry)]
    ends = [each.valid_until for each in permits if each.valid_until]
    starts = [each.valid_from for each in permits if each.valid_from and each.valid_from > now]
    if reason is Reason.EXPIRED and entry.valid_until and entry.valid_until < now:
        return _denied(reason, "Expired", f"It ended on {entry.valid_until:%Y-%m-%d}.")
    if reason is Reason.EXPIRED and ends:
        return _denied(reason, "Permit expired", f"Its last permit ended on {max(ends):%Y-%m-%d}.")
    if reason is Reason.NOT_YET_VALID and entry.valid_from and entry.valid_from > now:
        return _denied(reason, "Not yet valid", f"It begins on {entry.valid_from:%Y-%m-%d}.")
    if reason is Reason.NOT_YET_VALID:
        return _denied(reason, "Not yet valid", f"Its next permit begins on {min(starts):%Y-%m-%d}.")
    return _denied(reason, "Pass used up" if reason is Reason.PASS_USED_UP else "No valid permit")


def design_fault(design: str, enrolled: EnrolledClasses, now: datetime) -> Standing | None:
    """Why no sticker of this design can admit a vehicle today, if none can."""
    if name_key(design) in enrolled.retired:
        return _held(Reason.PERMIT_RETIRED, "Design retired", f"The design {design!r} has been retired.")
    if name_key(design) not in enrolled.designs:
        return _held(Reason.PERMIT_UNTAUGHT, "Design not taught", f"The design {design!r} has not been taught.")
    if not any(enrolled.is_current(design, each, now) for each in enrolled.editions.get(name_key(design), [""])):
        return _held(Reason.PERMIT_EDITION_NOT_VALID, "No valid edition", f"No edition of {design!r} is valid today.")
    return None


def _obstacle(entry: Registration, context: PolicyContext) -> Standing | None:
    now, group = context.wall_clock, context.groups.get(name_key(entry.group or ""))
    if reason := lapse(entry, now):
        return _lapsed(entry, reason, now)
    if group and group.gates == []:
        return _denied(Reason.WRONG_GATE, "No gate", f"The group {entry.group!r} may use no gate.")
    if (hours := check_hours(entry, context)) and hours.reason:
        return _denied(hours.reason, "Out of hours", f"It is now outside the hours of the group {entry.group!r}.")
    if entry.group and not group:
        return _held(Reason.GROUP_UNKNOWN, "Unknown group", f"The group {entry.group!r} has not been set up.")
    if not entry.match_key:
        return _held(Reason.PLATE_UNREADABLE, "No camera can read it", "It has no Latin-looking letter or digit.")
    if not (is_wholly_readable(entry.plate) or entry.permit or entry.make or entry.model):
        return _held(Reason.PLATE_PARTLY_READ, "Needs a permit or make")
    shows_permit = context.gate.evidence != "plate" and name_key(entry.vehicle_type or "") not in MOTORCYCLES
    if entry.permit and shows_permit and (fault := design_fault(entry.permit, context.enrolled, now)):
        return fault
    places = check_places(entry, context)
    return _held(places.reason, "Permit full") if places and places.reason else None


def _admitted(entry: Registration, context: PolicyContext) -> Standing:
    if entry.visitor_pass:
        return Standing(outcome=Outcome.ALLOW, label="By a pass", why="Only its visitor pass admits it.")
    group = context.groups.get(name_key(entry.group or ""))
    where = f" at {', '.join(group.gates)}" if group and group.gates else ""
    factors = [entry.permit and f"its {entry.permit} permit", (entry.make or entry.model) and "its make and model"]
    if not any(factors):
        return Standing(outcome=Outcome.ALLOW, label="Weak: plate only", why=f"Its plate alone admits it{where}.")
    why = f"It is admitted{where} on its plate with {' and '.join(filter(None, factors))}."
    return Standing(outcome=Outcome.ALLOW, label="Active", why=why)


def standing(registration: Registration, context: PolicyContext) -> Standing:
    """The standing of a registration, given the entry that governs its plate in the context."""
    entry = context.registry[registration.plate]
    if entry.blocked:
        own = f"It is blocked by {who(registration.blocked_by)}." if registration.blocked else None
        return _denied(Reason.BLOCKED, "Blocked", own or "It is on the block list, or reads as a blocked plate does.")
    if (obstacle := _obstacle(entry, context)) is None:
        return _admitted(entry, context)
    others = filter(None, [*entry.alternatives, entry.spare_pass])
    return next((_admitted(each, context) for each in others if _obstacle(each, context) is None), obstacle)
