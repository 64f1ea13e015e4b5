"""The editions of a permit design, such as this year's and last year's."""

from datetime import date
from typing import NamedTuple


class Term(NamedTuple):
    """The days on which an edition admits, on the site's clock. Both are included, and either may be left open."""

    first_day: date | None = None
    last_day: date | None = None

    def includes(self, day: date) -> bool:
        return (self.first_day or day) <= day <= (self.last_day or day)
