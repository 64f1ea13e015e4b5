"""A gate's policy: a pure function from evidence and facts to a verdict."""

from gatepost.decision.rules.factors import FITS, check_looks, check_permit
from gatepost.decision.rules.facts import NOT_SEEN, PASSED, Check, Facts, failed
from gatepost.decision.rules.history import check_history
from gatepost.decision.rules.passage import Glimpse, Passage
from gatepost.decision.rules.plate import Match, match_plate, spellings
from gatepost.decision.rules.standing import check_gate, check_hours, check_passback, check_standing
from gatepost.reasons import Reason
from gatepost.sighting import FACTORS, Outcome, Plate, Result, Sighting, Verdict

DENYING = {
    Reason.PLATE_UNKNOWN,
    Reason.BLOCKED,
    Reason.EXPIRED,
    Reason.NOT_YET_VALID,
    Reason.PASS_USED_UP,
    Reason.OUT_OF_HOURS,
    Reason.WRONG_GATE,
    Reason.PASSBACK,
}


def _checks(sighting: Sighting, match: Match, facts: Facts) -> dict[str, Check]:
    evidence, registration = facts.gate.evidence, match.registration
    checks: dict[str, Check | None] = {"plate": match.check, "hours": check_hours(registration, facts)}
    if evidence == "permit":
        checks["permit"] = check_permit(None, sighting, facts.knowledge)
        # The plate need not be known, but one that may be refused is not waved through.
        if match.check.reason is not Reason.PLATE_AMBIGUOUS:
            checks["plate"] = None
    elif registration is None:
        unseen = ("registration", "permit", "make_model") if evidence == "all" else ("registration",)
        checks |= dict.fromkeys(unseen, NOT_SEEN)
    elif evidence == "all":
        checks["permit"] = check_permit(registration.permit, sighting, facts.knowledge) if registration.permit else None
        checks["make_model"] = check_looks(registration, sighting.looks, facts)
        # In a stream, a vehicle that drives through soon looks like none of its arrivals.
        if not (facts.admitted and facts.camera and facts.camera.mode == "stream"):
            checks["history"] = check_history(sighting, facts.earlier.get(registration.plate, ()))
    if registration:
        checks |= {"registration": check_standing(registration, facts), "gate": check_gate(registration, facts)}
    if sighting.plate:
        checks["passback"] = check_passback(registration.plate if registration else sighting.plate.text, facts)
    if match.bridged and evidence != "permit" and PASSED not in map(checks.get, FACTORS[1:]):
        checks["plate"] = failed(Reason.PLATE_UNCERTAIN)
    return {name: check for name, check in checks.items() if check}


def judge(sighting: Sighting, facts: Facts) -> Verdict:
    if sighting.vehicle is None and not sighting.unanswered:
        return Verdict(outcome=Outcome.NONE, reasons=[Reason.NO_VEHICLE], models=sighting.models)
    match = match_plate(sighting.plate, facts.registry)
    checks = {} if facts.leaving and facts.gate.free_exit else _checks(sighting, match, facts)
    reasons = [check.reason for check in checks.values() if check.reason]
    if sighting.unanswered:
        # What was not seen may be the silent model's doing, so it is not held against the driver.
        checks = {name: check if check.reason in {None, *DENYING} else NOT_SEEN for name, check in checks.items()}
        outcome, reasons = Outcome.REVIEW, [Reason.MODEL_UNAVAILABLE, *(each for each in reasons if each in DENYING)]
    elif DENYING.intersection(reasons) and Reason.PLATE_UNCERTAIN not in reasons:
        outcome = Outcome.DENY
    else:
        outcome = Outcome.REVIEW if reasons else Outcome.ALLOW
    alarming = {
        Reason.BLOCKED: any(
            facts.registry[each].blocked for each in spellings(sighting.plate) if each in facts.registry
        ),
        Reason.PASSBACK: checks.get("passback", PASSED).result is Result.FAILED,
    }
    candidates = sighting.looks.candidates if sighting.looks else []
    return Verdict(
        outcome=outcome,
        reasons=reasons,
        checks={name: check.result for name, check in checks.items()},
        alerts=[reason for reason, raised in alarming.items() if raised],
        registration=match.registration.plate if match.registration else None,
        vehicle=sighting.vehicle,
        plate=Plate(**sighting.plate.model_dump(exclude={"characters"})) if sighting.plate else None,
        windshield=sighting.windshield,
        width=sighting.width,
        stickers=sighting.stickers,
        permit=next(iter(sighting.permits), None),
        make_model=next((each for each in candidates if each.score >= FITS), None),
        models=sighting.models,
    )


def held(verdict: Verdict, reason: Reason, outcome: Outcome = Outcome.REVIEW) -> Verdict:
    return verdict.model_copy(update={"outcome": outcome, "reasons": list(dict.fromkeys([reason, *verdict.reasons]))})


def needs_no_plate(glimpse: Glimpse, facts: Facts) -> bool:
    """As at a free exit, or where the permit alone is enough."""
    return judge(glimpse.sighting.model_copy(update={"plate": None}), facts).outcome is Outcome.ALLOW


def passage_verdict(passage: Passage, facts: Facts) -> Verdict:
    """On all of its evidence, but `allow` only where the latest frame shows that this is the vehicle in view."""
    verdict, latest = judge(passage.evidence(), facts), passage.latest
    if verdict.outcome is Outcome.ALLOW and verdict.known_as not in latest.may_be and not needs_no_plate(latest, facts):
        return held(verdict, Reason.PLATE_UNCERTAIN)
    return held(verdict, Reason.GUARD_DENIED) if verdict.outcome is Outcome.ALLOW and passage.turned_away else verdict
