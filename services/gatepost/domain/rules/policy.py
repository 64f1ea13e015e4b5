"""A gate's policy: a pure function from evidence and its context to a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gatepost.domain.analysis import SURE, FrameAnalysis
from gatepost.domain.plate_keys import is_wholly_readable, readable_part
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import NOT_SEEN, PASSED, Check, PolicyContext, Registration, failed
from gatepost.domain.rules.factors import FITS, check_permit
from gatepost.domain.rules.issued_permits import check_places
from gatepost.domain.rules.plate import Match, match_plate
from gatepost.domain.rules.second_factor import check_looks, check_own_permit, passed, second_factors, told_apart
from gatepost.domain.rules.validity import check_gate, check_hours, check_passback, check_validity
from gatepost.domain.verdict import Outcome, Result, Verdict

DENYING = {
    Reason.PLATE_UNKNOWN,
    Reason.BLOCKED,
    Reason.EXPIRED,
    Reason.NOT_YET_VALID,
    Reason.PERMIT_WITHDRAWN,
    Reason.PASS_USED_UP,
    Reason.OUT_OF_HOURS,
    Reason.WRONG_GATE,
    Reason.PASSBACK,
}
"""The reasons that deny a vehicle outright. Any other reason sends it to a guard."""
UNSURE = {Reason.PLATE_UNCERTAIN, Reason.PLATE_CUT_OFF, Reason.MAY_BE_BLOCKED, Reason.PLATE_CORRECTED_BEFORE}
"""The reasons that leave even a refusal to a guard, because it is not sure whose plate this is."""


def refuses(reasons: Sequence[Reason]) -> bool:
    """Whether these reasons deny a vehicle, or would if its gate did not leave unknown plates to a guard."""
    return not DENYING.isdisjoint(reasons) and UNSURE.isdisjoint(reasons) and Reason.MODEL_UNAVAILABLE not in reasons


def _checks(analysis: FrameAnalysis, match: Match, context: PolicyContext) -> dict[str, Check]:
    """Runs the checks that this gate and this registration call for."""
    evidence, registration = context.gate.evidence, match.registration
    checks: dict[str, Check | None] = {"plate": match.check, "hours": check_hours(registration, context)}
    if evidence == "permit":
        checks |= _any_permit(analysis, match, context)
        # The plate need not be known, but one that may be refused is not waved through.
        if match.check.reason is not Reason.PLATE_AMBIGUOUS or _all_may_enter(match.candidates, context):
            checks["plate"] = None
    elif registration is None:
        unseen = ("registration", "permit", "make_model") if evidence == "all" else ("registration",)
        checks |= dict.fromkeys(unseen, NOT_SEEN)
    elif evidence == "all":
        checks |= second_factors(registration, analysis, context)
    else:
        checks["history"] = check_looks(registration, analysis, context)
    if registration:
        checks |= _rights(registration, context)
    elif _all_blocked(match):
        checks |= {"plate": PASSED, "registration": failed(Reason.BLOCKED)}
    elif analysis.plate and not analysis.plate.cut and not match.candidates:
        checks["passback"] = check_passback(analysis.plate.text, context)
    if doubt := _doubt(analysis, match, checks, context):
        checks["plate"] = failed(doubt)
    return {name: check for name, check in checks.items() if check}


def _any_permit(analysis: FrameAnalysis, match: Match, context: PolicyContext) -> dict[str, Check | None]:
    """Checks for any of the site's permits. Where none can be seen, a plate that matches and its looks may do."""
    seen, registration = check_permit(None, analysis, context), match.registration
    if seen == PASSED or registration is None or match.check != PASSED or analysis.vehicle is None:
        return {"permit": seen}
    own = check_own_permit(registration, None, analysis, context)
    return {"permit": own, "history": None if own == seen else check_looks(registration, analysis, context)}


def _rights(registration: Registration, context: PolicyContext) -> dict[str, Check | None]:
    """The checks of whether a registration may use this gate now."""
    return {
        "hours": check_hours(registration, context),
        "registration": check_validity(registration, context),
        "gate": check_gate(registration, context),
        "passback": check_passback(registration.plate, context),
        "places": check_places(registration, context),
    }


def _all_may_enter(candidates: Sequence[Registration], context: PolicyContext) -> bool:
    """Whether it makes no difference which of these registrations the vehicle is."""
    checks = [check for each in candidates for check in _rights(each, context).values()]
    # One that was let in undecided is on site under its read.
    checks += [check_passback(readable_part(each.plate), context) for each in candidates]
    return bool(candidates) and all(check in {None, PASSED} for check in checks)


def _all_blocked(match: Match) -> bool:
    """Whether the vehicle is blocked, whichever of the matched registrations it is."""
    matched = [match.registration] if match.registration else match.candidates
    return bool(matched) and all(each.blocked for each in matched)


def _is_unconfirmed(registration: Registration, analysis: FrameAnalysis, context: PolicyContext) -> bool:
    """Whether the plate has a part that the reader cannot see, and no second factor makes up for it."""
    settled = context.gate.evidence == "permit" or context.admitted_as == registration.plate
    return not (
        settled or is_wholly_readable(registration.plate) or passed(second_factors(registration, analysis, context))
    )


def _doubt(
    analysis: FrameAnalysis, match: Match, checks: Mapping[str, Check | None], context: PolicyContext
) -> Reason | None:
    """Why a guard must look at a plate, whatever it was matched with."""
    refused = any(check and check.reason in DENYING for check in checks.values())
    if match.may_be_blocked and not (_all_blocked(match) and match.probability >= SURE):
        return Reason.MAY_BE_BLOCKED
    if match.registration and refused and match.probability < SURE:  # It may be another driver who is turned away.
        return Reason.PLATE_UNCERTAIN
    lone = analysis.vehicle is None and not context.plate_camera  # Anyone can hold up a plate.
    if lone and (match.check.reason in {None, Reason.PLATE_UNKNOWN} or match.candidates):
        return Reason.PLATE_WITHOUT_VEHICLE
    if match.registration and not refused and _is_unconfirmed(match.registration, analysis, context):
        return Reason.PLATE_PARTLY_READ
    if context.corrected_to and checks.get("plate") == failed(Reason.PLATE_UNKNOWN):
        return Reason.PLATE_CORRECTED_BEFORE
    return None


def judge(analysis: FrameAnalysis, context: PolicyContext) -> Verdict:
    """The verdict on one analysis, which may be a single frame's or a whole passage's."""
    verdict = _verdict(analysis, context)
    entry = context.registry.get(verdict.registered_plate or "")
    if verdict.outcome is Outcome.ALLOW or entry is None:
        return verdict
    others = (
        _verdict(analysis, replace(context, registry={**context.registry, entry.plate: each}))
        for each in filter(None, [*entry.alternatives, entry.spare_pass])
    )
    return next((each for each in others if each.outcome is Outcome.ALLOW), verdict)


def _verdict(analysis: FrameAnalysis, context: PolicyContext) -> Verdict:
    if analysis.is_empty:
        return Verdict(outcome=Outcome.NONE, reasons=[Reason.NO_VEHICLE], models=analysis.models)
    match = told_apart(match_plate(analysis.plate, context), analysis, context)
    checks = {} if context.is_free_exit else _checks(analysis, match, context)
    reasons = [check.reason for check in checks.values() if check.reason]
    if analysis.unanswered:
        # What was not seen may be the silent model's doing, so it is not held against the driver.
        checks = {name: check if check.reason in {None, *DENYING} else NOT_SEEN for name, check in checks.items()}
        outcome, reasons = Outcome.REVIEW, [Reason.MODEL_UNAVAILABLE, *(each for each in reasons if each in DENYING)]
    elif refuses(reasons):
        only_unknown = DENYING.intersection(reasons) == {Reason.PLATE_UNKNOWN}
        outcome = Outcome.REVIEW if only_unknown and context.gate.unknown_plates == "review" else Outcome.DENY
    else:
        outcome = Outcome.REVIEW if reasons else Outcome.ALLOW
    alarming = {
        Reason.BLOCKED: match.may_be_blocked,
        Reason.PASSBACK: checks.get("passback", PASSED).result is Result.FAILED,
    }
    candidates = analysis.appearance.candidates if analysis.appearance else []
    entry = context.corrected_to if Reason.PLATE_CORRECTED_BEFORE in reasons else match.registration
    return Verdict(
        outcome=outcome,
        reasons=reasons,
        checks={name: check.result for name, check in checks.items()},
        notes=[check.note for check in checks.values() if check.note],
        alerts=[reason for reason, raised in alarming.items() if raised],
        registration=readable_part(entry.plate) if entry else None,
        registered_plate=entry.plate if entry else None,
        typed_plate=entry.typed_plate if entry else None,
        visitor_pass=str(entry.visitor_pass) if entry and entry.visitor_pass else None,
        permit_serial=entry.under.serial if entry and entry.under else None,
        vehicle=analysis.vehicle,
        plate=analysis.plate.as_plate if analysis.plate else None,
        windshield=analysis.windshield,
        width=analysis.width,
        stickers=analysis.stickers,
        permit=context.enrolled.foremost(analysis.permits, context.wall_clock),
        make_model=next((each for each in candidates if each.score >= FITS), None),
        models=analysis.models,
    )


def held(verdict: Verdict, reason: Reason, outcome: Outcome = Outcome.REVIEW) -> Verdict:
    """The verdict with this outcome instead, and with this reason first."""
    return verdict.model_copy(update={"outcome": outcome, "reasons": list(dict.fromkeys([reason, *verdict.reasons]))})
