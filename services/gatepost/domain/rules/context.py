"""What the rules are given and what a single check gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

from pydantic import NaiveDatetime

from gatepost.domain.appearances import History
from gatepost.domain.holders import IssuedPermit
from gatepost.domain.plates import AboutPlate
from gatepost.domain.reasons import Note, Reason
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.site import Camera, Gate, Group
from gatepost.domain.verdict import Result


class Registration(AboutPlate):
    """A plate's entry in the registry. Visitor passes and entries of the block list take the same shape."""

    holder: str | None = None
    holder_id: UUID | None = None
    make: str | None = None
    model: str | None = None
    vehicle_type: str | None = None
    permit: str | None = None
    group: str | None = None
    valid_from: NaiveDatetime | None = None
    valid_until: NaiveDatetime | None = None
    """The end of its validity. Both ends are on the site's wall clock, and inclusive."""
    blocked: bool = False
    blocked_by: list[str] = []
    sources: list[str] = []
    """The sources that list it."""
    extra: dict[str, str] = {}
    """The site's own columns."""
    permits: list[IssuedPermit] = []
    under: IssuedPermit | None = None
    """The issued permit that it is judged under, whose design `permit` then is."""
    alternatives: "list[Registration]" = []
    """The same registration under each of its other valid permits."""
    visitor_pass: UUID | None = None
    entries_left: int | None = None
    spare_pass: "Registration | None" = None
    """A pass for this registered vehicle, which counts when the registration alone does not admit it."""


@dataclass(frozen=True)
class PolicyContext:
    """All that the rules need to know, apart from what the camera saw."""

    wall_clock: datetime
    registry: Mapping[str, Registration]
    """Registrations by plate. It holds at least those that the read could match."""
    enrolled: EnrolledClasses = field(default_factory=EnrolledClasses)
    gate: Gate = field(default_factory=Gate)
    camera: Camera | None = None
    groups: Mapping[str, Group] = field(default_factory=dict)
    on_site: frozenset[str] = frozenset()
    on_site_by_permit: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The plates on site under each permit that has a limit."""
    admitted: bool = False
    """This very vehicle was let in just now, so its own entry does not count against it."""
    admitted_as: str | None = None
    """The plate under which it was let in, which it need not prove again."""
    appearance_doubted: bool = False
    """An earlier frame of the passage contradicted the registered make or model."""
    earlier: Mapping[str, History] = field(default_factory=dict)
    """What is remembered of each plate's vehicle."""
    density: float = 0
    """The share of the plates like the read one that are registered."""
    corrected_to: Registration | None = None
    """The registration to which a guard lately corrected the same read."""
    part_of_blocked: bool = False
    """Whether the read is cut off, and what shows of it is a part of a blocked plate."""
    plate_camera: bool = True
    """Whether a plate may pass with no vehicle in view. A picture that is checked without a camera may."""

    @property
    def leaving(self) -> bool:
        return self.camera is not None and self.camera.direction == "exit"

    @property
    def is_free_exit(self) -> bool:
        return self.leaving and self.gate.free_exit

    def only_for(self, plate: str) -> "PolicyContext":
        """The context for a plate that a guard has named, and which is therefore no other that reads the same."""
        registry = {key: entry for key, entry in self.registry.items() if key == plate}
        blocked = {key: entry for key, entry in self.registry.items() if entry.blocked}
        return replace(self, registry=registry or blocked, corrected_to=None)


@dataclass(frozen=True)
class Check:
    """The result of one rule."""

    result: Result
    reason: Reason | None = None
    """Why the check stands in the way of `allow`, if it does."""
    note: Note | None = None


PASSED = Check(Result.PASSED)
NOT_SEEN = Check(Result.NOT_SEEN)


def failed(reason: Reason) -> Check:
    return Check(Result.FAILED, reason)
