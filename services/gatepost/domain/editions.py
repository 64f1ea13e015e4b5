"""The editions of a permit design, such as this year's and last year's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from gatepost.domain.names import name_key
from gatepost.platform.errors import UserError

MAX_NAME_LENGTH = 64
"""The most characters in the name of a design or an edition. Chosen by judgement."""
UNNAMED = "-"
"""How the edition without a name is written in a command or a URL. Its key is empty."""


class Edition(NamedTuple):
    """One edition of a design, by their names. A design that was taught without editions has one with no name."""

    design: str
    name: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return name_key(self.design), name_key(self.name)

    def __str__(self) -> str:
        return f"{self.design!r}, edition {self.name!r}" if self.name else repr(self.design)


@dataclass(frozen=True)
class Term:
    """The days on which an edition admits, on the site's clock. Both are included, and either may be left open."""

    first_day: date | None = None
    last_day: date | None = None

    def __post_init__(self) -> None:
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise UserError(f"The last day, {self.last_day}, is before the first, {self.first_day}.")

    def includes(self, day: date) -> bool:
        return (self.first_day or day) <= day <= (self.last_day or day)

    def __str__(self) -> str:
        return f"from {self.first_day or 'any day'} to {self.last_day or 'any day'}"


def oldest_first(terms: Mapping[str, Term]) -> list[str]:
    """The keys of a design's editions by their last days, then their first days, and then their names."""
    return sorted(terms, key=lambda key: (terms[key].last_day or date.max, terms[key].first_day or date.min, key))


def first_uncovered_day(terms: Iterable[Term], today: date) -> date | None:
    """The first day, from today on, on which none of these editions admits."""
    day = today
    for term in sorted(terms, key=lambda each: each.first_day or date.min):
        if term.includes(day):
            if term.last_day is None or term.last_day == date.max:
                return None
            day = term.last_day + timedelta(days=1)
    return day
