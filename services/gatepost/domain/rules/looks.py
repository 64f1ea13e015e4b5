"""The check of a vehicle against its own earlier passages, which catches a cloned plate whatever the registry names."""

from collections.abc import Sequence

import numpy as np

from gatepost.domain.analysis import FrameAnalysis, Portrait
from gatepost.domain.appearances import History, PastAppearance, Standing, Visit
from gatepost.domain.rules.paint import other_paint
from gatepost.domain.rules.windshield import glass_of, is_other_glass
from gatepost.domain.whitening import unit

MATCH = 0.37
"""The cosine similarity from which two portraits match, under a site's own whitening. Tuned on the garage week."""
MATCH_AS_SHIPPED = 0.53
"""The same under the shipped whitening alone, which leaves in what a site's vehicles share. Tuned likewise."""
USUAL = 0.65
"""A site whose returning vehicles are less alike than this, such as a fleet of one model, asks that much less.

The garage week's are at 0.75.
"""
IN_OTHER_LIGHT = -0.09
"""What is added when no earlier passage had colour, or lacked it, as this one does. Tuned on simulated nights."""
WHEN_CUT = -0.07
"""What is added when the picture's edge cuts a portrait. Tuned on the garage week."""
IN_OTHER_PAINT = 0.3
"""What is added when the paint is unlike that of every earlier passage in this light. Chosen by judgement."""
NEAR_MISS = 0.1
"""A vehicle that falls short by less than this is doubted, and a guard who lets it in confirms it.

On the garage week, that covers nearly all that a change of camera does.
"""
WHOLE = 0.85
"""The share of a portrait that must be in view for it to count as whole. Chosen by judgement."""


def appearance_of(analysis: FrameAnalysis) -> PastAppearance | None:
    """What is remembered of the vehicle in this frame, if it has a portrait."""
    if analysis.portrait is None:
        return None
    return PastAppearance(
        portrait=analysis.portrait,
        glass=glass_of(analysis),
        colour=analysis.vehicle.colour if analysis.vehicle else None,
        dark=analysis.dark,
        greyscale=analysis.greyscale,
    )


def setting_of(camera: str, appearance: PastAppearance) -> str:
    return f"{camera}/{'grey' if appearance.greyscale else 'colour'}"


def _margin(seen: PastAppearance, portrait: Portrait, visits: Sequence[Visit], history: History) -> float:
    """By how much the portrait is more like those of these visits than it need be."""
    earlier = [each.appearance for each in visits]
    portraits = [portrait, *(each.portrait for each in earlier if each.portrait)]
    embeddings, whitening = [each.embedding for each in portraits], history.whitening
    if whitening and whitening.network == portrait.network:
        settings = [setting_of(history.camera, seen), *(setting_of(each.camera, each.appearance) for each in visits)]
        vectors, needed = whitening.applied(embeddings, settings), MATCH - max(0, USUAL - whitening.usual)
    else:
        vectors, needed = unit(np.array(embeddings, np.float32)), MATCH_AS_SHIPPED
    here = [each.appearance for each in visits if each.camera == history.camera]
    paints = [each.colour for each in here if each.colour and each.dark == seen.dark]
    if min(portrait.in_view, max(each.in_view for each in portraits[1:])) < WHOLE:
        needed += WHEN_CUT
    elif seen.colour and len(paints) > 1 and all(other_paint(each, seen.colour) for each in paints):
        needed += IN_OTHER_PAINT
    if all(each.greyscale != seen.greyscale for each in earlier):
        needed += IN_OTHER_LIGHT
    return float((vectors[1:] @ vectors[0]).max() - needed)


def standing_of(analysis: FrameAnalysis, history: History) -> Standing | None:
    """How the vehicle compares with the portraits of its plate's earlier passages. None if there is no telling.

    Another camera may see its other end, so that camera's portraits can confirm a vehicle but never contradict it.
    """
    seen, portrait = appearance_of(analysis), analysis.portrait
    if seen is None or portrait is None:
        return None
    visits = [each for each in history.visits if (old := each.appearance.portrait) and old.network == portrait.network]
    if not visits:
        return None
    here = [each.appearance for each in visits if each.camera == history.camera]
    if (margin := _margin(seen, portrait, visits, history)) < 0:
        return None if not here else Standing.DOUBTED if margin > -NEAR_MISS else Standing.UNLIKE
    light = seen.greyscale, seen.dark
    glass = [each.glass for each in here if each.glass and (each.greyscale, each.dark) == light]
    return Standing.UNLIKE if seen.glass and is_other_glass(seen.glass, glass) else Standing.KNOWN
