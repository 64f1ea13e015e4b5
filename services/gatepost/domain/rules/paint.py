"""Compares colours as a camera shows them, in which exposure changes shade much more than hue."""

import math

OTHER_HUE = 0.16
"""The distance between two colours' shares of red, green and blue beyond which they are other paints.

Chosen by judgement.
"""
OTHER_SHADE = 3.0
"""The ratio of brightness beyond which two colours are other paints. Chosen by judgement."""
BLACK_OFFSET = 12
"""Levels (of 255) that are added to each channel, so that noise gives black paint no hue. Chosen by judgement."""


def _levels(colour: str) -> list[int]:
    return [channel + BLACK_OFFSET for channel in bytes.fromhex(colour[1:])]


def other_hue(one: str, other: str) -> bool:
    """Whether two #rrggbb colours differ in hue."""
    return math.dist(*([channel / sum(each) for channel in each] for each in map(_levels, (one, other)))) > OTHER_HUE


def other_paint(one: str, other: str) -> bool:
    """Whether two #rrggbb colours differ in hue, or by far in shade."""
    darker, lighter = sorted(sum(_levels(each)) for each in (one, other))
    return other_hue(one, other) or lighter > OTHER_SHADE * darker
