"""Compares a windshield's stickers, by their places and shapes, with those that it carried before."""

import math
from collections.abc import Sequence

from gatepost.domain.analysis import FrameAnalysis, Permit, Sticker, Windshield
from gatepost.domain.appearances import Glass, Mark, Verification
from gatepost.domain.geometry import Box
from gatepost.domain.names import name_key
from gatepost.domain.rules.paint import other_hue

SAME_PLACE = (0.045, 0.18)
"""How far a sticker may seem to move, in shares of the windshield's width and height. Tuned on simulated nights."""
SAME_SIZE = 1.45
"""The factor by which its size may seem to change. Tuned on simulated nights."""
SAME_SHAPE = 1.4
"""The factor by which its ratio of width to height may seem to change. Tuned on simulated nights."""
LEEWAY = 1.6
"""The factor by which those three are widened where a mismatch would hold a vehicle. Tuned on simulated visits."""
MIN_GLASS_WIDTH = 150
"""The width, in pixels, below which a windshield's stickers are too often missed. Chosen by judgement."""
SAME_DISTANCE = 1.4
"""The factor by which two windshields' widths may differ and show the same stickers. Chosen by judgement."""
STEADY_IN = 3
"""In how many of the last passages a sticker must have been seen for it to be missed. Chosen by judgement."""


def marks_of(windshield: Windshield, stickers: Sequence[Sticker], permits: Sequence[Permit] = ()) -> list[Mark]:
    designs = {each.box: f"{name_key(each.design)}/{name_key(each.edition)}" for each in permits}
    return [mark_at(windshield, each.box, each.colour, designs.get(each.box)) for each in stickers]


def mark_at(windshield: Windshield, box: Sequence[int], colour: str | None = None, permit: str | None = None) -> Mark:
    shares = Box(*windshield.box).shares_of(Box(*box))
    return Mark(place=Box(*(round(edge, 4) for edge in shares)), colour=colour, permit=permit)


def glass_of(analysis: FrameAnalysis) -> Glass | None:
    """The windshield, if it is large enough and the picture's edge does not cut it."""
    if analysis.windshield is None or analysis.unanswered:
        return None
    box = Box(*analysis.windshield.box)
    if min(box.x0, box.y0, analysis.width - box.x1) <= box.height / 10 or box.width < MIN_GLASS_WIDTH:
        return None
    return Glass(
        width=box.width,
        marks=marks_of(analysis.windshield, analysis.stickers, analysis.permits),
        faint=marks_of(analysis.windshield, analysis.faint_stickers),
    )


def _within(one: float, other: float, factor: float) -> bool:
    return one <= factor * other and other <= factor * one


def _apart(one: Mark, other: Mark) -> float:
    """The distance between two marks, on a scale on which those within 1 are in the same place."""
    pairs = zip(one.place.centre, other.place.centre, SAME_PLACE, strict=True)
    return math.hypot(*((here - there) / reach for here, there, reach in pairs))


def _is_same(one: Mark, other: Mark, leeway: float = 1) -> bool:
    here, there = one.place, other.place
    return (
        _apart(one, other) <= leeway
        and _within(here.area, there.area, (SAME_SIZE * leeway) ** 2)
        and _within(here.width * there.height, there.width * here.height, SAME_SHAPE * leeway)
    )


def is_in_place(verification: Verification, marks: Sequence[Mark]) -> bool:
    """Whether a sticker of the permit's shape is where the permit was, and is not likelier one of its neighbours."""

    def may_be(mark: Mark, permit: Mark) -> bool:
        rivals = (other for other in verification.others if _is_same(mark, other))
        return _is_same(mark, permit) and all(_apart(mark, permit) < _apart(mark, other) for other in rivals)

    return all(any(may_be(mark, permit) for mark in marks) for permit in verification.marks)


def is_other_glass(glass: Glass, earlier: Sequence[Glass]) -> bool:
    """Whether the stickers are those of another windshield than the earlier ones, which come newest first.

    Glare hides a sticker, and owners add and replace them, so it takes two differences and more than there are matches.
    """
    earlier = [each for each in earlier if _within(each.width, glass.width, SAME_DISTANCE)]
    if not earlier:
        return False
    known = [mark for each in earlier for mark in each.marks + each.faint]
    steady = [
        mark
        for mark in earlier[0].marks
        if all(any(_is_same(mark, other) for other in each.marks) for each in earlier[1:STEADY_IN])
    ]
    marks = glass.marks
    if {each.permit for each in marks} - {None, *(each.permit for each in known)}:  # A new permit may go anywhere.
        steady, marks = ([each for each in group if not each.permit] for group in (steady, marks))

    def is_there(mark: Mark) -> bool:
        there = (each for each in marks + glass.faint if _is_same(mark, each, LEEWAY))
        return any(not (mark.colour and each.colour and other_hue(mark.colour, each.colour)) for each in there)

    found = sum(map(is_there, steady))
    added = sum(not any(_is_same(mark, each, LEEWAY) for each in known) for mark in marks)
    # One view cannot tell steady stickers from a ticket on the dashboard, so more than their absence is needed.
    missed = len(steady) - found if added or len(earlier) > 1 else 0
    return missed > 0 and missed + added > max(found, 1)
