"""A registration against the time, the windshield and the vehicle's looks."""

from collections import defaultdict
from datetime import datetime

from gatepost.decision.rules.facts import NOT_NEEDED, NOT_SEEN, PASSED, Check, Knowledge, Registration, failed
from gatepost.names import make_key, model_key, name_key
from gatepost.reasons import Reason
from gatepost.sighting import Looks, Result, Sighting

WELL_LEARNED_SAMPLES = 4
SURE_MAKE, FITS, PLAINLY_UNFIT = 0.8, 0.5, 0.05


def check_standing(registration: Registration, wall_clock: datetime) -> Check:
    if registration.blocked:
        return failed(Reason.BLOCKED)
    if registration.valid_until and wall_clock > registration.valid_until:
        return failed(Reason.EXPIRED)
    if registration.valid_from and wall_clock < registration.valid_from:
        return failed(Reason.NOT_YET_VALID)
    return PASSED


def check_permit(registration: Registration, sighting: Sighting, knowledge: Knowledge) -> Check:
    if registration.permit is None:
        return NOT_NEEDED
    design = name_key(registration.permit)
    if design not in knowledge.designs:
        return Check(Result.NOT_SEEN, Reason.PERMIT_UNTAUGHT)
    if sighting.windshield is None:
        return Check(Result.NOT_SEEN, Reason.WINDSHIELD_NOT_SEEN)
    if any(name_key(permit.design) == design for permit in sighting.permits):
        return PASSED
    return failed(Reason.PERMIT_WRONG if sighting.permits else Reason.PERMIT_MISSING)


def check_looks(registration: Registration, looks: Looks | None, knowledge: Knowledge) -> Check:
    if registration.make is None and registration.model is None:
        return NOT_NEEDED
    if looks is None:
        return NOT_SEEN
    make, model = model_key(registration.make or "", registration.model or "")

    def is_registered(key: tuple[str, str]) -> bool:
        return make in {"", key[0]} and model in {"", key[1]}

    makes: defaultdict[str, float] = defaultdict(float)
    for candidate in looks.candidates:
        makes[make_key(candidate.make)] += candidate.score
    fit = sum(each.score for each in looks.candidates if is_registered(model_key(each.make, each.model)))
    samples = sum(count for key, count in knowledge.samples.items() if is_registered(key))
    another_make = make and any(chance >= SURE_MAKE for seen, chance in makes.items() if seen != make)
    if another_make or (model and samples >= WELL_LEARNED_SAMPLES and fit < PLAINLY_UNFIT):
        return failed(Reason.MAKE_MODEL_MISMATCH)
    return PASSED if fit >= FITS else NOT_SEEN
