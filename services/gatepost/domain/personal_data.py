"""Whom an export or an erasure is about, and how much a site holds about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from pydantic import computed_field

from gatepost.domain.erasure import ErasedPlate
from gatepost.domain.frozen import Frozen
from gatepost.domain.holders import Holder
from gatepost.domain.mentions import Mention, mentions
from gatepost.domain.names import caseless

COUNTED = {
    "holder": ("holder", "holders"),
    "registration": ("registration", "registrations"),
    "issued_permit": ("issued permit", "issued permits"),
    "visitor_pass": ("visitor pass", "visitor passes"),
    "block": ("entry on the block list", "entries on the block list"),
    "decision": ("passage", "passages"),
    "picture": ("picture", "pictures"),
    "appearance": ("remembered appearance", "remembered appearances"),
    "delivery": ("unsent message", "unsent messages"),
    "import_change": ("change by an import", "changes by imports"),
    "audit": ("audit entry", "audit entries"),
}
"""The kinds of record that a summary counts, with their names. The others belong to a passage."""


@dataclass(frozen=True)
class Subject:
    """Some plates, a holder, or one passage."""

    plates: Sequence[ErasedPlate] = ()
    holder: Holder | None = None
    names: Sequence[str] = ()
    """The holder's name and contact details, but for any that another holder has too."""
    decision: UUID | None = None

    @property
    def kind(self) -> str:
        return "holder" if self.holder else "plate" if self.plates else "passage"

    @property
    def name(self) -> str:
        return self.holder.name if self.holder else self.plates[0].plate if self.plates else "this passage"

    def is_anothers(self, holder_id: UUID | None, name: str | None) -> bool:
        """Whether a record of one of the holder's plates dates from the time of another holder."""
        if self.holder is None or holder_id == self.holder.id:
            return False
        return caseless(name) != caseless(self.holder.name) if name else holder_id is not None

    def mentions_in(self, text: str, is_name: bool) -> Iterator[Mention]:
        """Yields the mentions in a text. A longer name that contains the holder's is someone else's."""
        for plate in self.plates:
            yield from (each for each in mentions(text, plate.plate) if plate.is_spelled(text[each.start : each.end]))
        for name in self.names:
            if not is_name:
                yield from mentions(text, name, is_plate=False)
            elif caseless(text) == caseless(name):
                yield Mention(0, len(text), everyday=False)


class Note(Frozen):
    """A text in another record that mentions the subject."""

    text: str
    places: list[str]
    everyday: bool
    """Whether it seems to use the plate only as an ordinary word or number. Erasure then leaves it, unless told."""


class Holdings(Frozen):
    """What is held about a plate, a holder or a passage, or what an erasure has removed."""

    counts: dict[str, int]
    """How many records there are of each kind that there are any of."""
    plates: list[str]
    """The registered ones, as they were typed."""
    holders: list[str]
    blocked: bool
    notes: list[Note]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def in_words(self) -> list[str]:
        """The counts, and the number of notes that are not everyday ones."""
        counted = [(self.counts.get(kind, 0), names) for kind, names in COUNTED.items()]
        counted += [(sum(not each.everyday for each in self.notes), ("mention in a note", "mentions in notes"))]
        return [f"{count} {names[count > 1]}" for count, names in counted if count]
