"""A vehicle against its own earlier passages, which catches a cloned plate whatever the registry names."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.names import model_key
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PASSED, Check, PastAppearance, Registration, failed

MIN_PASSAGES = 2
MIN_ALIKE, MAX_ASKED, LEEWAY = 0.66, 0.79, 0.13
"""A vehicle must be nearly as like its earlier passages as they are like each other, within these bounds."""
SAME_IN_OTHER_PAINT, SAME_IN_OTHER_LIGHT = 0.85, 0.58
OTHER_HUE, OTHER_SHADE = 0.16, 3.0


def view_of(registration: Registration, camera: str, analysis: FrameAnalysis) -> str:
    """Passages compare only from one camera, through one network, and while the plate is on the same model."""
    make, model = model_key(registration.make or "", registration.model or "")
    return f"{camera}/{analysis.appearance.network if analysis.appearance else ''}/{make}/{model}"


def appearance_of(analysis: FrameAnalysis) -> PastAppearance | None:
    if not (analysis.vehicle and analysis.appearance and analysis.appearance.embedding):
        return None
    return PastAppearance(embedding=analysis.appearance.embedding, colour=analysis.vehicle.colour, dark=analysis.dark)


def similarity(one: Sequence[int], other: Sequence[int]) -> float:
    """The cosine."""
    if len(one) != len(other):
        return 0
    apart, lengths = math.dist(one, other), (math.hypot(*one), math.hypot(*other))
    return (lengths[0] ** 2 + lengths[1] ** 2 - apart**2) / (2 * lengths[0] * lengths[1] or 1)


def other_paint(one: str, other: str) -> bool:
    """Exposure changes how light a paint looks much more than it changes its hue."""
    colours = [[channel + 12 for channel in bytes.fromhex(each[1:])] for each in (one, other)]
    hues = [[channel / sum(each) for channel in each] for each in colours]
    darker, lighter = sorted(map(sum, colours))
    return math.dist(*hues) > OTHER_HUE or lighter > OTHER_SHADE * darker


def check_history(analysis: FrameAnalysis, earlier: Sequence[PastAppearance]) -> Check | None:
    seen = appearance_of(analysis)
    if seen is None or len(earlier) < MIN_PASSAGES:
        return None
    in_this_light = [each for each in earlier if (each.dark, each.colour is None) == (seen.dark, seen.colour is None)]
    comparable = len(in_this_light) >= MIN_PASSAGES
    alike = sorted(similarity(seen.embedding, each.embedding) for each in (in_this_light if comparable else earlier))
    repainted = comparable and all(
        each.colour and other_paint(each.colour, seen.colour or "") for each in in_this_light
    )
    needed = SAME_IN_OTHER_PAINT if repainted else SAME_IN_OTHER_LIGHT
    if comparable and not repainted:
        usual = median(similarity(one.embedding, other.embedding) for one, other in pairwise(in_this_light))
        needed = min(max(usual - LEEWAY, MIN_ALIKE), MAX_ASKED)
    # The better half: one poor view does not lock the owner out, and one stranger's visit does not let it back in.
    return PASSED if fmean(alike[len(alike) // 2 :]) >= needed else failed(Reason.UNLIKE_EARLIER_PASSAGES)
