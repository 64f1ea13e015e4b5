"""What the rules are given and what a single check gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import NaiveDatetime

from gatepost.reasons import Reason
from gatepost.sighting import Frozen, Result


class Registration(Frozen):
    plate: str
    holder: str | None = None
    make: str | None = None
    model: str | None = None
    permit: str | None = None
    valid_from: NaiveDatetime | None = None
    valid_until: NaiveDatetime | None = None
    """Both on the site's wall clock, and inclusive."""
    blocked: bool = False


@dataclass(frozen=True)
class Knowledge:
    """What the site has taught, under the keys of `gatepost.names`."""

    designs: frozenset[str] = frozenset()
    samples: Mapping[tuple[str, str], int] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    result: Result
    reason: Reason | None = None
    """Set whenever the check stands in the way of `allow`."""


PASSED, NOT_NEEDED, NOT_SEEN = Check(Result.PASSED), Check(Result.NOT_NEEDED), Check(Result.NOT_SEEN)


def failed(reason: Reason) -> Check:
    return Check(Result.FAILED, reason)
