"""Where the plate cannot say which vehicle this is, its permit, its make and model, or its earlier passages must."""

import math
from collections.abc import Mapping
from dataclasses import replace

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.appearances import History
from gatepost.domain.geometry import Box
from gatepost.domain.names import name_key
from gatepost.domain.reasons import Note, Reason
from gatepost.domain.rules.context import NOT_SEEN, PASSED, Check, PolicyContext, Registration
from gatepost.domain.rules.factors import check_appearance, check_permit
from gatepost.domain.rules.history import check_history
from gatepost.domain.rules.night import check_without_colour
from gatepost.domain.rules.plate import Match
from gatepost.domain.verdict import Result

MOTORCYCLES = {"motorcycle", "motorbike", "motorcycles", "moto", "moped", "scooter", "bike", "twowheeler"}
"""The vehicle types, as registries spell them, that carry no permit."""
MAX_MOTORCYCLE_WIDTH = 5.4
"""In square roots of its plate's area. The detector takes some near cars for motorcycles, all wider than this."""
MISFITS = {Reason.PERMIT_MISSING, Reason.PERMIT_WRONG, Reason.MAKE_MODEL_MISMATCH, Reason.UNLIKE_EARLIER_PASSAGES}
"""The reasons that speak against a vehicle being a registration's. A retired or untaught design says nothing of it."""


def is_motorcycle(registration: Registration, analysis: FrameAnalysis) -> bool:
    """Whether the vehicle is both registered as a motorcycle and seen to be one."""
    vehicle, plate = analysis.vehicle, analysis.plate
    if not (vehicle and plate and name_key(registration.vehicle_type or "") in MOTORCYCLES):
        return False
    narrow = Box(*vehicle.box).width <= MAX_MOTORCYCLE_WIDTH * math.sqrt(Box(*plate.box).area)
    return vehicle.type == "motorcycle" and narrow


def check_own_permit(
    registration: Registration, design: str | None, analysis: FrameAnalysis, context: PolicyContext
) -> Check:
    """Checks the permit of a vehicle whose registration is known, which it may not need or be able to show."""
    if is_motorcycle(registration, analysis):
        return Check(Result.NOT_SEEN, note=Note.MOTORCYCLE)
    check = check_permit(design, analysis, context)
    return check_without_colour(registration, design, analysis, context) if check.reason is Reason.NO_COLOUR else check


def check_looks(registration: Registration, analysis: FrameAnalysis, context: PolicyContext) -> Check | None:
    # In a stream, a vehicle that drives through soon looks like none of its arrivals.
    if not context.gate.compare_looks or (context.admitted and context.camera and context.camera.mode == "stream"):
        return None
    return check_history(analysis, context.earlier.get(registration.plate, History()))


def second_factors(registration: Registration, analysis: FrameAnalysis, context: PolicyContext) -> dict[str, Check]:
    """The checks of a vehicle, apart from its plate, that this registration calls for."""
    design, by_make = registration.permit, not is_motorcycle(registration, analysis)  # Makes are learned from cars.
    checks = {
        "permit": check_own_permit(registration, design, analysis, context) if design else None,
        "make_model": check_appearance(registration, analysis.appearance, context) if by_make else None,
        "history": check_looks(registration, analysis, context),
    }
    # Makes are learned in colour. Without it, a match with passages that passed this check is the better evidence.
    if analysis.greyscale and checks["history"] == PASSED and checks["make_model"] not in {None, PASSED}:
        checks["make_model"] = NOT_SEEN
    return {name: check for name, check in checks.items() if check}


def passed(checks: Mapping[str, Check]) -> set[str]:
    return {name for name, check in checks.items() if check == PASSED}


def _rules_out(own: Mapping[str, Check], rival: Mapping[str, Check]) -> bool:
    """Whether the vehicle passes more of one registration's checks than of its rival's, and does not fit the rival."""
    return passed(own) > passed(rival) and any(check.reason in MISFITS for check in rival.values())


def told_apart(match: Match, analysis: FrameAnalysis, context: PolicyContext) -> Match:
    """The match with one of its candidates chosen, if the second factors rule out all of the others."""
    checks = {each.plate: second_factors(each, analysis, context) for each in match.candidates}
    chosen = [each for each in match.candidates if each.plate == context.admitted_as] or [
        each
        for each in match.candidates
        if all(_rules_out(checks[each.plate], checks[rival]) for rival in checks.keys() - {each.plate})
    ]
    if chosen:
        return replace(match, check=PASSED, registration=chosen[0], candidates=())
    return match
