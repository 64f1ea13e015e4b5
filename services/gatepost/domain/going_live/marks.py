"""Staff's marks on decisions, and the random sample that they are asked to mark."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple
from uuid import UUID

from gatepost.domain.frozen import Frozen
from gatepost.domain.reasons import Reason
from gatepost.domain.records import EntryThen
from gatepost.domain.verdict import Outcome

SAMPLE_WEIGHTS = {Outcome.ALLOW: 4, Outcome.DENY: 1, Outcome.REVIEW: 1}
"""How the sample is shared out. Admissions get most, as nobody complains of a wrong one. Chosen by judgement."""


class Judgement(StrEnum):
    """What a member of staff says of Gatepost's own decision. A hold is wrong if the vehicle should have passed."""

    RIGHT = auto()
    WRONG = auto()
    UNSURE = auto()


class Mark(Frozen):
    """A judgement, with who made it."""

    judgement: Judgement
    note: str
    by: str
    time: datetime


class Marking(Frozen):
    """What Gatepost decided before any guard did, and staff's mark on that."""

    decision: UUID
    decided: Outcome
    reason: Reason | None
    """The chief reason, if the vehicle was not allowed."""
    registry: EntryThen | None
    """What the registry said of the vehicle then, if it knew it."""
    sampled: bool
    """Whether it was drawn at random, so that its mark counts in the report's estimates."""
    mark: Mark | None


class Stratum(NamedTuple):
    """The decisions that are sampled together, and of which the report gives one rate."""

    gate: str
    night: bool
    decided: Outcome


def shared_out(candidates: Mapping[Stratum, Sequence[UUID]], drawn: Mapping[Stratum, int], size: int) -> list[UUID]:
    """Takes the first candidates of the strata that have had least of their share so far."""
    turns = Counter(drawn)
    queue = [
        ((turns[stratum] + place) / SAMPLE_WEIGHTS[stratum.decided], decision)
        for stratum, decisions in candidates.items()
        for place, decision in enumerate(decisions, 1)
    ]
    return [decision for _, decision in sorted(queue)[:size]]
