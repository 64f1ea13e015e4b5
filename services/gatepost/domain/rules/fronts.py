"""Compares a vehicle's front with the appearances of database format 0002, until its plate has a portrait."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.appearances import PastAppearance
from gatepost.domain.rules.paint import other_paint

MIN_PASSAGES = 2
"""The number of earlier passages that are needed for a comparison. Chosen by judgement."""
MIN_REQUIRED_SIMILARITY = 0.66
"""The lowest cosine similarity that is required in like light. Tuned on the simulated week."""
MAX_REQUIRED_SIMILARITY = 0.79
"""The highest cosine similarity that is required of the same paint. Tuned on the simulated week."""
LEEWAY = 0.13
"""How much less like its earlier passages a vehicle may be than they are like each other, as a cosine.

Tuned on the simulated week.
"""
SAME_IN_OTHER_PAINT = 0.85
"""The cosine similarity that is required when the paint differs. Tuned on the simulated week."""
SAME_IN_OTHER_LIGHT = 0.58
"""The cosine similarity that is required when the light differs. Tuned on the simulated week."""


def similarity(one: Sequence[int], other: Sequence[int]) -> float:
    """The cosine similarity of two embeddings, or 0 if their lengths differ."""
    if len(one) != len(other):
        return 0
    apart, lengths = math.dist(one, other), (math.hypot(*one), math.hypot(*other))
    return (lengths[0] ** 2 + lengths[1] ** 2 - apart**2) / (2 * lengths[0] * lengths[1] or 1)


def matches_fronts(analysis: FrameAnalysis, earlier: Sequence[PastAppearance]) -> bool | None:
    """Whether the vehicle's front looks as it did before. None without a front, or with too few passages."""
    if not (analysis.vehicle and analysis.appearance and analysis.appearance.embedding) or len(earlier) < MIN_PASSAGES:
        return None
    seen = PastAppearance(embedding=analysis.appearance.embedding, colour=analysis.vehicle.colour, dark=analysis.dark)
    in_this_light = [each for each in earlier if (each.dark, each.colour is None) == (seen.dark, seen.colour is None)]
    comparable = len(in_this_light) >= MIN_PASSAGES
    alike = sorted(similarity(seen.embedding, each.embedding) for each in (in_this_light if comparable else earlier))
    repainted = comparable and all(
        each.colour and other_paint(each.colour, seen.colour or "") for each in in_this_light
    )
    needed = SAME_IN_OTHER_PAINT if repainted else SAME_IN_OTHER_LIGHT
    if comparable and not repainted:
        usual = median(similarity(one.embedding, other.embedding) for one, other in pairwise(in_this_light))
        needed = min(max(usual - LEEWAY, MIN_REQUIRED_SIMILARITY), MAX_REQUIRED_SIMILARITY)
    # The better half: one poor view does not lock the owner out, and one stranger's visit does not let it back in.
    return fmean(alike[len(alike) // 2 :]) >= needed
