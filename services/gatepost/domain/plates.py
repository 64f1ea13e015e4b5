"""What a site holds about a plate besides its registration: passes, blocks and whether it is on site."""

from datetime import datetime
from uuid import UUID

from gatepost.domain.frozen import Frozen


class VisitorPass(Frozen):
    """Permission for one plate to enter during a period. Its times are in the site's time zone."""

    id: UUID
    plate: str
    holder: str | None
    group: str | None
    valid_from: datetime
    valid_until: datetime
    entries_left: int | None


class Block(Frozen):
    """A plate on the block list."""

    plate: str
    note: str = ""


class Presence(Frozen):
    """A vehicle that is on site, with the decision that let it in."""

    decision: UUID
    plate: str
    gate: str
    since: datetime
