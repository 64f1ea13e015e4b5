"""What a site has taught, as far as the rules need to know it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from gatepost.domain.analysis import Permit
from gatepost.domain.editions import Term, oldest_first
from gatepost.domain.names import name_key


@dataclass(frozen=True)
class EnrolledClasses:
    """The permit designs and vehicle models that the site has taught, by the keys of `gatepost.domain.names`."""

    designs: frozenset[str] = frozenset()
    samples: Mapping[tuple[str, str], int] = field(default_factory=dict)
    retired: frozenset[str] = frozenset()
    lookalikes: Sequence[frozenset[tuple[str, str]]] = ()
    editions: Mapping[str, Mapping[str, Term]] = field(default_factory=dict)
    """Each design's editions. A design that is not listed has one, with no name and no end."""

    def _terms(self, design: str) -> Mapping[str, Term]:
        return self.editions.get(name_key(design), {"": Term()})

    def is_current(self, design: str, edition: str, wall_clock: datetime) -> bool:
        """Whether a permit of this design and edition admits at this time. One that has been removed does not."""
        term = self._terms(design).get(name_key(edition))
        return name_key(design) in self.designs - self.retired and term is not None and term.includes(wall_clock.date())

    def foremost(self, permits: Sequence[Permit], wall_clock: datetime) -> Permit | None:
        """The first of these permits or, if its design is there in several editions, the newest that admits."""

        def standing(permit: Permit) -> tuple[bool, int]:
            ranks = {key: at for at, key in enumerate(oldest_first(self._terms(permit.design)))}
            return self.is_current(permit.design, permit.edition, wall_clock), ranks.get(name_key(permit.edition), -1)

        return max((each for each in permits if each.design == permits[0].design), key=standing, default=None)
