"""One vehicle's visit, and the evidence that its frames add up to."""

from datetime import datetime, timedelta
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field

from gatepost.domain.analysis import FrameAnalysis, PlateRead, Vehicle
from gatepost.domain.frozen import Frozen
from gatepost.domain.geometry import Box, PixelBox
from gatepost.domain.messages import DecideRequest
from gatepost.domain.rules.plate import may_be
from gatepost.domain.rules.site import Camera
from gatepost.domain.rules.votes import mean_appearance, voted
from gatepost.domain.verdict import Outcome

FRAMES_KEPT = 10
"""The number of recent frames that a passage keeps as evidence. Chosen by judgement."""
STILL_IOU = 0.85
"""The overlap (IoU) with its earlier box from which a vehicle has not moved. Chosen by judgement."""
STOPPED_AFTER = timedelta(seconds=1)
"""How long a vehicle must be still to count as stopped. Chosen by judgement."""
PARKED_AFTER = timedelta(seconds=10)
"""How long a vehicle must be still to count as parked. Chosen by judgement."""
PARKED_FRAMES = 50
"""The number of still frames after which a vehicle counts as parked, however quickly they came. Chosen by judgement."""
MIN_PARKED_FRAMES = 3
"""The fewest still frames in which a vehicle can count as parked, however slowly they came. Chosen by judgement."""


class Observation(Frozen):
    """One frame's view of a vehicle."""

    analysis: FrameAnalysis = Field(alias="sighting")
    reads: list[PlateRead]
    """The plate as our reader and the camera's own reader gave it."""
    near: bool
    digest: str
    time: datetime

    @classmethod
    def of(cls, frame: DecideRequest, analysis: FrameAnalysis, camera: Camera, time: datetime) -> "Observation":
        """The observation in a request, with the camera's own read added where it must be this vehicle's."""
        place, ours, theirs = analysis.place, analysis.plate, frame.camera_read
        reads = [ours] if ours else []
        # With several vehicles in the lane and no read of ours, nothing says whose plate the camera read.
        if place and theirs and (ours or not analysis.others):
            box = ours.box if ours else place.rounded()
            # The camera saw no more of a cut plate than we did.
            reads.insert(0, PlateRead(text=theirs.text, score=theirs.score, box=box, cut=bool(ours and ours.cut)))
        far = camera.mode == "stream" and place and place.width < camera.near_width * analysis.width
        return cls(analysis=analysis, reads=reads, near=not far, digest=frame.digest, time=time)

    @cached_property
    def read(self) -> PlateRead | None:
        """The one plate that this frame's reads vote for."""
        return voted(self.reads)

    @property
    def surely_read(self) -> bool:
        """Whether the vehicle is near and its plate is certain."""
        return self.near and self.read is not None and self.read.is_sure

    @cached_property
    def may_be(self) -> set[str]:
        """The folded plates that this frame's read could stand for."""
        return may_be(self.read)

    def shows(self, plate: PlateRead | None) -> bool:
        """Whether this frame's own read vouches for that plate."""
        return not self.may_be.isdisjoint(may_be(plate))


class Passage(BaseModel):
    """The state of one vehicle's visit to a camera: its recent frames, its place and its outcome so far."""

    # The aliases are the keys in stored JSON, which must not change.
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    observations: list[Observation] = Field(alias="glimpses")
    last_seen: datetime
    last_vouched: datetime
    """When a frame last showed that this is still the same vehicle."""
    still_since: datetime
    still_at: PixelBox | None = None
    still_frames: int = 0
    company: list[Vehicle] = []
    """The other vehicles that were in view when it stopped."""
    outcome: Outcome = Outcome.PENDING
    by_guard: bool = False
    admitted: bool = False
    """Its entry has been counted."""
    admitted_as: str | None = None
    """The plate under which it was let in."""
    opened: bool = False
    """The barrier has had its one pulse for this plate."""
    appearance_doubted: bool = Field(default=False, alias="looks_doubted")
    was_held: bool = False
    """Whether it was ever held. If so, nothing is learned from it, even if it is allowed in the end."""
    turned_away: bool = False
    """A guard denied this plate moments ago, in another passage."""
    dissents: int = 0
    """The number of sure reads in a row that were one character off."""
    ended: bool = False
    _vote: tuple[list[Observation], PlateRead | None] | None = None
    """The cached plate vote, with the list that it was taken on. `add` replaces that list, which voids the cache."""

    @classmethod
    def begun(cls, observation: Observation) -> "Passage":
        """An empty passage that starts at this observation's time."""
        return cls(
            observations=[], last_seen=observation.time, last_vouched=observation.time, still_since=observation.time
        )

    @property
    def latest(self) -> Observation:
        return self.observations[-1]

    @property
    def arrived(self) -> bool:
        return any(each.near for each in self.observations)

    @property
    def plate(self) -> PlateRead | None:
        """The plate that the passage's reads vote for. Far reads count only while there is no near one."""
        if (vote := self._vote) is None or vote[0] is not self.observations:
            near = [read for each in self.observations if each.near for read in each.reads]
            vote = self._vote = (
                self.observations,
                voted(near or [read for each in self.observations for read in each.reads]),
            )
        return vote[1]

    @property
    def stopped(self) -> bool:
        return self.last_seen - self.still_since >= STOPPED_AFTER

    @property
    def parked(self) -> bool:
        return self.still_frames >= PARKED_FRAMES or (
            self.still_frames >= MIN_PARKED_FRAMES and self.last_seen - self.still_since >= PARKED_AFTER
        )

    def follow(self, observation: Observation) -> None:
        """Notes where the vehicle is."""
        place = observation.analysis.place
        self.last_seen = max(self.last_seen, observation.time)
        if place and (self.still_at is None or Box(*self.still_at).iou(place) < STILL_IOU):
            self.still_at, self.still_since, self.still_frames = place.rounded(), self.last_seen, 0
            self.company = observation.analysis.others
        self.still_frames += 1

    def add(self, observation: Observation) -> None:
        """Adds a frame to the evidence.

        A repeated picture is no new evidence, and the last frame that showed each permit is never dropped.
        """
        kept = [each for each in self.observations if each.digest != observation.digest] + [observation]
        with_permit = {permit.design: each.digest for each in kept for permit in each.analysis.permits}
        recent = {each.digest for each in kept[-FRAMES_KEPT:]}
        self.observations = [each for each in kept if each.digest in recent or each.digest in with_permit.values()]

    def evidence(self) -> FrameAnalysis:
        """The passage's frames, merged into one analysis.

        Only frames whose own read vouches for the plate contribute, so no other vehicle's permit or appearance can.
        """
        plate, latest = self.plate, self.latest.analysis
        vouched = [each for each in self.observations if each.shows(plate)] or [self.latest]
        close = [each.analysis for each in vouched if each.near] or [each.analysis for each in vouched]
        permits = {permit.design: permit for each in vouched for permit in reversed(each.analysis.permits)}
        return latest.model_copy(
            update={
                "plate": plate,
                # A vehicle that has come up close may show little but its plate.
                "vehicle": latest.vehicle or next((each.vehicle for each in reversed(close) if each.vehicle), None),
                "permits": sorted(permits.values(), key=lambda permit: -permit.score),
                "windshield": next((each.windshield for each in reversed(close) if each.windshield), None),
                "appearance": mean_appearance([each.appearance for each in close if each.appearance]),
            }
        )
