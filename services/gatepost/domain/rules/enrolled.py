"""What a site has taught, as far as the rules need to know it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from gatepost.domain.names import name_key


@dataclass(frozen=True)
class EnrolledClasses:
    """The permit designs and vehicle models that the site has taught, by the keys of `gatepost.domain.names`."""

    designs: frozenset[str] = frozenset()
    samples: Mapping[tuple[str, str], int] = field(default_factory=dict)
    retired: frozenset[str] = frozenset()
    lookalikes: Sequence[frozenset[tuple[str, str]]] = ()

    def is_current(self, design: str, edition: str, wall_clock: datetime) -> bool:
        """Whether a permit of this design and edition admits at this time."""
        return name_key(design) in self.designs - self.retired
