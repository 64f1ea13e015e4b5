"""Checks of a vehicle's permit and appearance against its registration. A check that is not called for is None."""

from collections import defaultdict

from gatepost.domain.analysis import Appearance, FrameAnalysis
from gatepost.domain.names import make_key, model_key, name_key
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import NOT_SEEN, PASSED, Check, PolicyContext, Registration, failed
from gatepost.domain.verdict import Result

WELL_LEARNED_SAMPLES = 4
"""The number of samples from which a model counts as well learned, so that a poor fit means something.

Chosen by judgement.
"""
SURE_MAKE = 0.8
"""The probability, summed over a make's models, from which the vehicle is surely that make. Chosen by judgement."""
FITS = 0.5
"""The probability from which a vehicle passes as its registered model: likelier than not. Chosen by judgement."""
PLAINLY_UNFIT = 0.1
"""The probability below which a vehicle contradicts a well-learned model.

At 0.05, too many clones of untaught models got by in leave-class-out trials.
"""


def check_permit(design: str | None, analysis: FrameAnalysis, context: PolicyContext) -> Check:
    """Checks that the windshield shows this design. Without a design, any of the site's will do."""
    enrolled = context.enrolled
    if design and name_key(design) in enrolled.retired:
        return failed(Reason.PERMIT_RETIRED)
    wanted = enrolled.designs & {name_key(design)} if design else enrolled.designs - enrolled.retired
    if not wanted:
        return Check(Result.NOT_SEEN, Reason.PERMIT_UNTAUGHT)
    shown = [permit for permit in analysis.permits if name_key(permit.design) in wanted]
    if any(enrolled.is_current(permit.design, permit.edition, context.wall_clock) for permit in shown):
        return PASSED
    if shown:
        return failed(Reason.PERMIT_EDITION_NOT_VALID)
    if analysis.permits:
        return failed(Reason.PERMIT_WRONG)
    if analysis.greyscale:
        return Check(Result.NOT_SEEN, Reason.NO_COLOUR)
    return failed(Reason.PERMIT_MISSING) if analysis.windshield else Check(Result.NOT_SEEN, Reason.WINDSHIELD_NOT_SEEN)


def sure_make(appearance: Appearance | None) -> str | None:
    """The key of the make that the vehicle surely is, if there is one."""
    makes: defaultdict[str, float] = defaultdict(float)
    for candidate in appearance.candidates if appearance else ():
        makes[make_key(candidate.make)] += candidate.score
    return next((make for make, probability in makes.items() if probability >= SURE_MAKE), None)


def check_appearance(registration: Registration, appearance: Appearance | None, context: PolicyContext) -> Check | None:
    """Checks the vehicle against its registered make and model. It fails only on a plain contradiction."""
    if registration.make is None and registration.model is None:
        return None
    if appearance is None:
        return NOT_SEEN
    make, model = model_key(registration.make or "", registration.model or "")

    twins = {key for group in context.enrolled.lookalikes if (make, model) in group for key in group}

    def is_registered(key: tuple[str, str]) -> bool:
        # Without a make, nothing tells "Mazda3" from "3", so both spellings count.
        return key in twins or (make in {"", key[0]} and model in {"", key[1], key[0] + key[1]})

    fit = sum(each.score for each in appearance.candidates if is_registered(model_key(each.make, each.model)))
    if fit >= FITS:
        return PASSED
    samples = sum(count for key, count in context.enrolled.samples.items() if is_registered(key))
    another_make = make and sure_make(appearance) not in {None, make}
    plainly_unfit = model and samples >= WELL_LEARNED_SAMPLES and fit < PLAINLY_UNFIT
    return (
        failed(Reason.MAKE_MODEL_MISMATCH) if another_make or plainly_unfit or context.appearance_doubted else NOT_SEEN
    )
