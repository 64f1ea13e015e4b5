"""What a site holds about a plate besides its registration: passes, blocks and whether it is on site."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from gatepost.domain.frozen import Frozen
from gatepost.domain.plate_keys import match_key


class AboutPlate(Frozen):
    """The base of all that is held about one plate."""

    plate: str
    """The key that it is stored under."""
    typed_plate: str = Field(default_factory=lambda fields: fields["plate"])
    """The plate as a person typed it."""

    @property
    def match_key(self) -> str:
        """What a folded read of this plate is."""
        return match_key(self.plate)


class VisitorPass(AboutPlate):
    """Permission for one plate to enter during a period. Its times are in the site's time zone."""

    id: UUID
    holder: str | None
    group: str | None
    valid_from: datetime
    valid_until: datetime
    entries_left: int | None
    gates: list[str] | None = None
    """The only gates at which it lets a vehicle in, which are those of whoever issued it. Null is all."""


class Block(AboutPlate):
    """A plate on the block list."""

    note: str = ""


class Presence(AboutPlate):
    """A vehicle that is on site, with the decision that let it in."""

    decision: UUID
    gate: str
    since: datetime
    holder: str | None = None
    """That decision's holder."""
