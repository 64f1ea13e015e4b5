"""Which registration a plate is: each one's probability, weighed against its rivals and against a stranger."""

import string
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from gatepost.domain.analysis import PlateRead
from gatepost.domain.plate_keys import folded, readable_part
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.context import PASSED, Check, PolicyContext, Registration, failed
from gatepost.domain.verdict import Result

MIN_ODDS = 0.15
"""The odds that a plate needs against all other texts where no stranger's plate is near a registered one. That is
a probability of 0.13, chosen on real frames: below it, near misses rise faster than honest admissions."""
ODDS_PER_DENSITY = 150
"""What a registry's density adds to those odds: with 1% of a format's plates registered, they are 1.65. Chosen
with benchmarks/strangers.py so that under 1 stranger in 1,000 is misread as a registered plate."""
MAX_ODDS = 32
"""A probability of 0.97 is enough in any registry, or a fleet with consecutive plates could never get in."""
FORMAT_SIZE = 20_000_000
"""About how many plates a small national format has, such as three letters and three digits."""
MIN_LEAD = 9
"""How many times as probable a registration must be as all other registrations together. Chosen by judgement."""
VOUCHES = 0.05
"""The probability from which a doubtful frame counts as showing a plate. Chosen by judgement."""
MAY_BE_BLOCKED = 0.02
"""The probability of a blocked plate that holds a vehicle and raises an alert, far less than admission needs."""
MIN_TELLING_LENGTH = 4
"""The fewest characters of a cut plate that can raise an alert. Chosen by judgement."""
MAY_BE_REGISTERED = 0.005
"""The probability of a registered plate that sends a sure read to a guard rather than denying it. Chosen so that
under 1% of honest drivers are denied."""


@dataclass(frozen=True)
class Match:
    """The outcome of looking a read up in the registry."""

    check: Check
    registration: Registration | None = None
    probability: float = 0
    """That the plate is this registration's."""
    may_be_blocked: bool = False
    candidates: tuple[Registration, ...] = ()
    """The registrations that the read fits equally well, because the reader cannot see how they differ."""


def telling_part(plate: PlateRead) -> str | None:
    """What shows of a cut plate, folded, if it is enough to suspect a blocked plate by."""
    return folded(plate.text) if plate.cut and len(plate.text) >= MIN_TELLING_LENGTH else None


def may_be(plate: PlateRead | None) -> set[str]:
    """The folded texts that a read vouches for. A sure read vouches for its own alone, and a cut one for none."""
    if plate is None or plate.cut:
        return set()
    others = () if plate.is_sure else (text for text, each in plate.candidates.items() if each >= VOUCHES)
    return {folded(plate.text), *others}


def neighbours(key: str) -> list[str]:
    """The folded plates that differ from one in a single character, a digit for a digit or a letter for a letter."""
    others = (
        key[:at] + folded(other) + key[at + 1 :]
        for at, character in enumerate(key)
        for other in (string.digits if character.isdigit() else string.ascii_uppercase)
    )
    return sorted(set(others) - {key})


def density(registrations: int, key: str, registered_neighbours: int) -> float:
    """About what share of the plates that could be misread as this one are registered.

    The registry's size tells that for plates spread over a whole format, and the neighbours for a crowded part of one.
    """
    return max(registrations / FORMAT_SIZE, registered_neighbours / len(neighbours(key)))


def odds_needed(registry_density: float) -> float:
    return min(MIN_ODDS + ODDS_PER_DENSITY * registry_density, MAX_ODDS)


def depends_on_density(probability: float) -> bool:
    """Whether a plate that is this probable would be admitted in a sparse registry but not in a dense one."""
    return MIN_ODDS * (1 - probability) <= probability < MAX_ODDS * (1 - probability)


def probabilities(plate: PlateRead, registry: Mapping[str, Registration]) -> dict[str, float]:
    """For the readable part of each registered plate that the read may be.

    O is 0 and I is 1, unless two of them differ only so.
    """
    texts = sorted(set(map(readable_part, registry)))
    spellings = Counter(map(folded, texts))
    found = {
        text: plate.candidates.get(folded(text), 0) if spellings[folded(text)] == 1 else _exactly(plate, text, texts)
        for text in texts
    }
    return {text: probability for text, probability in found.items() if probability}


def _exactly(plate: PlateRead, text: str, registered: Collection[str]) -> float:
    """A reading that is neither of two such plates counts for both, and so leaves them rivals."""
    twins = (each for each in plate.readings if folded(each) == folded(text))
    return sum(plate.readings[each] for each in twins if each == text or each not in registered)


def match_plate(plate: PlateRead | None, context: PolicyContext) -> Match:
    if plate is None:
        return Match(Check(Result.NOT_SEEN, Reason.PLATE_UNREADABLE))
    registry, fits = context.registry, probabilities(plate, context.registry)
    blocked_texts = {readable_part(each.plate) for each in registry.values() if each.blocked}
    blocked = context.part_of_blocked or sum(fits.get(text, 0) for text in blocked_texts) >= MAY_BE_BLOCKED

    def unmatched(check: Check) -> Match:
        return Match(check, may_be_blocked=blocked)

    if plate.cut:
        return unmatched(Check(Result.NOT_SEEN, Reason.PLATE_CUT_OFF))
    registered = sum(fits.values())
    if registered < MAY_BE_REGISTERED:
        return unmatched(failed(Reason.PLATE_UNKNOWN if plate.is_sure else Reason.PLATE_UNCERTAIN))
    best = max(fits, key=fits.__getitem__)
    probability, rivals = fits[best], registered - fits[best]
    if plate.disputed or probability < MIN_ODDS * (1 - probability):
        return unmatched(failed(Reason.PLATE_UNCERTAIN))
    if probability < MIN_LEAD * rivals:
        return unmatched(failed(Reason.PLATE_AMBIGUOUS))
    if probability < odds_needed(context.density) * (1 - probability):
        return unmatched(failed(Reason.PLATE_UNCERTAIN))
    candidates = tuple(each for each in registry.values() if readable_part(each.plate) == best)
    if len(candidates) > 1:
        return Match(failed(Reason.PLATE_AMBIGUOUS), None, probability, blocked, candidates)
    return Match(PASSED, candidates[0], probability, blocked)
