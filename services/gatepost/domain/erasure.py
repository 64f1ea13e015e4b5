"""Which of the things that a site holds are about a plate that is to be erased."""

from dataclasses import dataclass
from functools import cached_property

from gatepost.domain.plate_keys import match_key
from gatepost.domain.spellings import may_spell, named_by


@dataclass(frozen=True)
class ErasedPlate:
    """A plate to erase, with the registrations that read the same and must be spared."""

    plate: str
    spared: frozenset[str]

    @cached_property
    def match_key(self) -> str:
        return match_key(self.plate)

    def is_spelled(self, text: str) -> bool:
        """Whether a stored plate may be this one. Any spelling is, unless it names only spared registrations."""
        if match_key(text) != self.match_key:
            return False
        named = named_by(text, {self.plate, *self.spared})
        return self.plate in named if named else may_spell(text, self.plate)

    def is_surely(self, text: str) -> bool:
        """Whether a stored plate is this one, and cannot be a spared registration as well."""
        return self.is_spelled(text) and not named_by(text, self.spared)

    def covers(self, known_as: list[str], reads: list[str]) -> bool:
        """Whether a decision is this plate's, given the plates that a guard or the registry gave it, and its reads."""
        if any(map(self.is_spelled, known_as)):
            return True
        return self.match_key in map(match_key, reads) and self.match_key not in map(match_key, known_as)
