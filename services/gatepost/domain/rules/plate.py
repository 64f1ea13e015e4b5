"""Which registration a plate read is, if any."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from gatepost.domain.analysis import Character, PlateRead
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PASSED, Check, Registration, failed
from gatepost.domain.verdict import Result

SURE, CONSIDERED = 0.85, 0.05
LOOK_ALIKES = ("0ODQ", "1I", "2Z", "5S", "6G", "8B")
MAX_SPELLINGS = 64


@dataclass(frozen=True)
class Match:
    check: Check
    registration: Registration | None = None
    bridged: bool = False
    """Reached through a doubted character, and so not enough on its own."""


def _options(character: Character, read: str) -> list[str]:
    """What a character may be. None at all where the doubt goes beyond its look-alikes."""
    if character.probabilities.get(read, 0) >= SURE:
        return [read]
    group = next((group for group in LOOK_ALIKES if read in group), read)
    alike = {each: probability for each, probability in character.probabilities.items() if each and each in group}
    return (
        [each for each, probability in alike.items() if probability >= CONSIDERED]
        if sum(alike.values()) >= SURE
        else []
    )


def spellings(plate: PlateRead | None) -> list[str]:
    """Every plate that the read may be."""
    options = [_options(*each) for each in zip(plate.characters, plate.text, strict=True)] if plate else [[]]
    return [*map("".join, product(*options))] if math.prod(map(len, options)) <= MAX_SPELLINGS else []


def match_plate(plate: PlateRead | None, registry: Mapping[str, Registration]) -> Match:
    if plate is None:
        return Match(Check(Result.NOT_SEEN, Reason.PLATE_UNREADABLE))
    fitting, sure = [registry[each] for each in spellings(plate) if each in registry], plate.score >= SURE
    if len(fitting) == 1:
        return Match(PASSED, fitting[0], bridged=not sure)
    if fitting:
        return Match(failed(Reason.PLATE_AMBIGUOUS))
    return Match(failed(Reason.PLATE_UNKNOWN if sure else Reason.PLATE_UNCERTAIN))
