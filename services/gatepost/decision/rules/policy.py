"""The default policy at an entry: a pure function from evidence, registrations and time to a verdict."""

from collections.abc import Mapping
from datetime import datetime

from gatepost.decision.rules.checks import FITS, check_looks, check_permit, check_standing
from gatepost.decision.rules.facts import NOT_SEEN, PASSED, Knowledge, Registration, failed
from gatepost.decision.rules.plate import match_plate
from gatepost.reasons import Reason
from gatepost.sighting import Outcome, Plate, Sighting, Verdict

DENYING = {Reason.PLATE_UNKNOWN, Reason.BLOCKED, Reason.EXPIRED, Reason.NOT_YET_VALID}


def judge(
    sighting: Sighting, registry: Mapping[str, Registration], knowledge: Knowledge, wall_clock: datetime
) -> Verdict:
    """`registry` holds at least the registrations among the plate's `spellings`."""
    if sighting.vehicle is None and not sighting.unanswered:
        return Verdict(outcome=Outcome.NONE, reasons=[Reason.NO_VEHICLE])
    match = match_plate(sighting.plate, registry)
    checks = {"plate": match.check, "registration": NOT_SEEN, "permit": NOT_SEEN, "make_model": NOT_SEEN}
    if registration := match.registration:
        checks["registration"] = check_standing(registration, wall_clock)
        checks["permit"] = check_permit(registration, sighting, knowledge)
        checks["make_model"] = check_looks(registration, sighting.looks, knowledge)
    if match.bridged and PASSED not in (checks["permit"], checks["make_model"]):
        checks["plate"] = failed(Reason.PLATE_UNCERTAIN)
    reasons = [check.reason for check in checks.values() if check.reason]
    if sighting.unanswered:
        # What was not seen may be the silent model's doing, so it is not held against the driver.
        checks = {name: check if check.reason in {None, *DENYING} else NOT_SEEN for name, check in checks.items()}
        outcome, reasons = Outcome.REVIEW, [Reason.MODEL_UNAVAILABLE, *(each for each in reasons if each in DENYING)]
    elif DENYING.intersection(reasons) and Reason.PLATE_UNCERTAIN not in reasons:
        outcome = Outcome.DENY
    else:
        outcome = Outcome.REVIEW if reasons else Outcome.ALLOW
    candidates = sighting.looks.candidates if sighting.looks else []
    return Verdict(
        outcome=outcome,
        reasons=reasons,
        checks={name: check.result for name, check in checks.items()},
        registration=registration.plate if registration else None,
        vehicle=sighting.vehicle,
        plate=Plate(**sighting.plate.model_dump(exclude={"characters"})) if sighting.plate else None,
        stickers=sighting.stickers,
        permit=next(iter(sighting.permits), None),
        make_model=next((each for each in candidates if each.score >= FITS), None),
    )
