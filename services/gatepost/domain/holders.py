"""Holders, and the permits that are issued to them."""

from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from typing import Literal
from uuid import UUID

from pydantic import NaiveDatetime

from gatepost.domain.frozen import Frozen
from gatepost.domain.names import name_key, text_key
from gatepost.domain.registry import STAFF

HolderKind = Literal["person", "flat", "firm"]


class Holder(Frozen):
    """A person, a flat or a firm that has vehicles at the site."""

    id: UUID
    name: str
    kind: HolderKind | None = None
    reference: str | None = None
    """The site's own number for the holder, such as a staff number."""
    email: str | None = None
    phone: str | None = None
    note: str | None = None
    source: str = STAFF
    """The source that named the holder first, or that gave the reference."""


@lru_cache(4096)
def permit_key(design: str | None, serial: str) -> str:
    """A permit's id, which its design and serial decide. Each design may count its serials from 1."""
    return sha256(f"{name_key(design or '')}/{text_key(serial)}".encode()).hexdigest()[:20]


class IssuedPermit(Frozen):
    """A permit, as it applies to one of the vehicles that it covers."""

    design: str | None = None
    """What must be on the windshield. Without it, that is the registration's own design, if any."""
    serial: str
    valid_from: NaiveDatetime | None = None
    valid_until: NaiveDatetime | None = None
    max_on_site: int | None = None
    """How many of its vehicles may be on site at once."""
    holder_id: UUID | None = None
    source: str = STAFF
    taken_off: bool = False
    """Whether staff have taken this vehicle off it. Deleting the link would leave a vehicle that needs no permit."""
    withdrawn: bool = False

    @property
    def key(self) -> str:
        return permit_key(self.design, self.serial)

    @property
    def name(self) -> str:
        return f"{self.design} {self.serial}" if self.design else self.serial

    def has_begun(self, wall_clock: datetime) -> bool:
        return self.valid_from is None or self.valid_from <= wall_clock

    def has_ended(self, wall_clock: datetime) -> bool:
        return self.valid_until is not None and self.valid_until < wall_clock
