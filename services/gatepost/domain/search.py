"""Searches for decisions, and the tags by which a decision is found."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from gatepost.domain.access import Gates
from gatepost.domain.frozen import Frozen
from gatepost.domain.names import make_key, name_key
from gatepost.domain.verdict import Outcome, Verdict

Position = tuple[datetime, UUID]
"""A decision's time and id, which give its place in the results of a search."""


class Search(Frozen):
    """The filters of a search. A decision must match every filter that is set."""

    plate: str | None = None
    plate_part: str | None = None
    holder: str | None = None
    outcome: Outcome | None = None
    reason: str | None = None
    gate: str | None = None
    gates: Gates = None
    """The gates to which the caller is limited."""
    camera: str | None = None
    make: str | None = None
    model: str | None = None
    vehicle_type: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def tag(kind: str, value: str) -> str:
    """Returns one tag, such as " make:audi ". The spaces keep it from matching part of another."""
    return f" {kind}:{make_key(value) if kind == 'make' else name_key(value)} "


def tags_of(verdict: Verdict, vehicle_types: Iterable[str]) -> str:
    """Returns a verdict's tags. `vehicle_types` are the vehicle's own type and all broader ones."""
    seen = verdict.make_model
    tags = [("reason", reason.value) for reason in verdict.reasons]
    tags += [("vehicle_type", each) for each in vehicle_types]
    tags += [("make", seen.make), ("model", seen.model)] if seen else []
    return "".join(tag(*each) for each in tags)
