"""The permit check for a frame without colour, in which no design can be told from last year's."""

from collections.abc import Sequence
from datetime import timedelta

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.appearances import History, Verification
from gatepost.domain.names import name_key
from gatepost.domain.reasons import Note, Reason
from gatepost.domain.rules.context import PASSED, Check, PolicyContext, Registration
from gatepost.domain.rules.history import check_history
from gatepost.domain.rules.windshield import is_in_place, mark_at, marks_of
from gatepost.domain.verdict import Result

VERIFIED_FOR = timedelta(days=30)
"""How long a permit that was verified counts in frames without colour. Chosen by judgement."""
RECALLED = Check(Result.PASSED, note=Note.PERMIT_RECALLED)


def verification_in(analysis: FrameAnalysis, design: str | None, context: PolicyContext) -> Verification | None:
    """The valid permit that this one frame shows, of this design or, without one, of any."""
    valid = [
        each
        for each in analysis.permits
        if context.enrolled.is_current(each.design, each.edition, context.wall_clock)
        and name_key(each.design) == name_key(design or each.design)
    ]
    permit, glass = context.enrolled.foremost(valid, context.wall_clock), analysis.windshield
    if permit is None or glass is None:
        return None
    others = marks_of(glass, [each for each in analysis.stickers + analysis.faint_stickers if each.box != permit.box])
    return Verification(design=permit.design, edition=permit.edition, marks=[mark_at(glass, permit.box)], others=others)


def _still_valid(history: History, design: str | None, context: PolicyContext) -> Sequence[Verification]:
    return [
        each
        for each in history.verifications
        if name_key(each.design) == name_key(design or each.design)
        and context.enrolled.is_current(each.design, each.edition, context.wall_clock)
    ]


def check_without_colour(
    registration: Registration, design: str | None, analysis: FrameAnalysis, context: PolicyContext
) -> Check:
    """Passes a permit that was lately verified on this same vehicle, while a sticker is still in its place."""
    history = context.earlier.get(registration.plate, History())
    verified, note = _still_valid(history, design, context), None
    if verified and context.admitted_as == registration.plate:  # As in colour, once is enough for a passage.
        return RECALLED
    if verified and analysis.windshield:
        marks = marks_of(analysis.windshield, analysis.stickers + analysis.faint_stickers)
        if not any(is_in_place(each, marks) for each in verified):
            note = Note.PERMIT_NOT_IN_PLACE
        elif check_history(analysis, history) == PASSED:
            return RECALLED
    if context.gate.without_colour == "looks":
        return Check(Result.NOT_SEEN, note=Note.PERMIT_WAIVED)
    return Check(Result.NOT_SEEN, Reason.NO_COLOUR, note)
