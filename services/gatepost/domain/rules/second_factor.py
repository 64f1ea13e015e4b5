"""Where the plate cannot say which vehicle this is, its permit, its make and model, or its earlier passages must."""

from collections.abc import Mapping
from dataclasses import replace

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PASSED, Check, PolicyContext, Registration
from gatepost.domain.rules.factors import check_appearance, check_permit
from gatepost.domain.rules.history import check_history
from gatepost.domain.rules.plate import Match

MISFITS = {Reason.PERMIT_MISSING, Reason.PERMIT_WRONG, Reason.MAKE_MODEL_MISMATCH, Reason.UNLIKE_EARLIER_PASSAGES}
"""The reasons that speak against a vehicle being a registration's. A retired or untaught design says nothing of it."""


def second_factors(registration: Registration, analysis: FrameAnalysis, context: PolicyContext) -> dict[str, Check]:
    """The checks of a vehicle, apart from its plate, that this registration calls for."""
    checks = {
        "permit": check_permit(registration.permit, analysis, context) if registration.permit else None,
        "make_model": check_appearance(registration, analysis.appearance, context),
    }
    # In a stream, a vehicle that drives through soon looks like none of its arrivals.
    if not (context.admitted and context.camera and context.camera.mode == "stream"):
        checks["history"] = check_history(analysis, context.earlier.get(registration.plate, ()))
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
