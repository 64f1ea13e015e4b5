"""One lane's cameras and passages, for the length of one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from uuid import UUID

from gatepost.application.effects import EffectHandler
from gatepost.application.site import Site
from gatepost.domain.passages.events import Event, Gone, Ruling, WaitOver
from gatepost.domain.passages.machine import step
from gatepost.domain.passages.passage import Passage, State
from gatepost.domain.passages.recall import recalled
from gatepost.domain.passages.rulings import as_pictured, final_verdict, rule_on
from gatepost.domain.passages.tracks import Scene
from gatepost.domain.passages.whereabouts import has_gone, is_forgotten
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.context import PolicyContext
from gatepost.domain.rules.health import Health
from gatepost.domain.rules.plate_camera import is_plate_camera
from gatepost.domain.rules.site import Camera, Gate, lane_of
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.platform.errors import Conflict, NotFound
from gatepost.storage.cameras import lock_camera, save_health
from gatepost.storage.database import Transaction
from gatepost.storage.passages import drop_passage, save_passage, stored_passages
from gatepost.storage.presence import lock_entries
from gatepost.storage.site_settings import all_settings, find_setting

CLOCK_SLACK = timedelta(seconds=30)
"""How far our clock may seem to go back, which is more than a frame can wait for the lock. Chosen by judgement."""


@dataclass
class LaneSession:
    """A lane while its cameras are locked. Its passages change only through `apply`."""

    site: Site
    transaction: Transaction
    now: datetime
    gate: Gate
    cameras: dict[str, Camera]
    health: dict[str, Health]
    passages: dict[UUID, Passage]
    effects: EffectHandler = field(init=False)

    def __post_init__(self) -> None:
        self.effects = EffectHandler(self.transaction, self.site.context_loader, self.contexts, self.now)

    def apply(self, passage: Passage, event: Event) -> Passage:
        """Takes a passage through an event, and has the effects stored."""
        passage, effects = step(passage, event)
        self.passages[passage.id] = passage
        self.effects.handle(passage, effects)
        return passage

    def contexts(self, passage: Passage, as_of: datetime | None = None) -> dict[str, PolicyContext]:
        """Loads what the rules need to judge each camera's view of a passage, now or at an earlier time."""
        evidence, grant = passage.evidence, passage.grant
        entering = next((each.gate for each in self.cameras.values() if each.direction == "entry"), None)
        base = self.site.context_loader.load(self.transaction, evidence.plate_to_judge, as_of or self.now, entering)
        admitted_as = grant.plate if grant and passage.is_admitted else None
        base = replace(
            base.only_for(evidence.correction) if evidence.correction else base,
            gate=self.gate,
            on_site=frozenset() if as_of else base.on_site,
            on_site_by_permit={} if as_of else base.on_site_by_permit,
            admitted=passage.is_admitted and evidence.correction in {None, admitted_as},
            admitted_as=evidence.correction or admitted_as,
        )
        return {name: self._context(base, passage, name) for name in evidence.latest_by_camera}

    def _context(self, base: PolicyContext, passage: Passage, name: str) -> PolicyContext:
        seen, camera, health = passage.evidence.latest_by_camera[name].analysis, self.cameras[name], self.health[name]
        load = self.site.context_loader.histories.load
        return replace(
            base,
            earlier={
                plate: load(self.transaction, entry, passage.id, name, camera.gate, self.now, seen.greyscale)
                for plate, entry in base.registry.items()
            },
            camera=camera.model_copy(update={"view": health.traffic.view_of(camera)}),
            plate_camera=is_plate_camera(camera, health.arrivals, seen.greyscale),
            appearance_doubted=name in passage.doubted_by and passage.evidence.correction is None,
        )

    def ruling(self, passage: Passage, as_of: datetime | None = None) -> Ruling:
        """Judges a passage. One whose entry another lane could be using up at this moment is judged under a lock."""
        ruling = rule_on(passage, self.contexts(passage, as_of), self.passages.values())
        limited = self.gate.anti_passback != "off" or ruling.verdict.visitor_pass or "places" in ruling.verdict.checks
        enters = ruling.verdict.outcome is Outcome.ALLOW and not passage.is_admitted
        if limited and enters and lock_entries(self.transaction):
            return rule_on(passage, self.contexts(passage), self.passages.values())
        return ruling

    def passage_of(self, record: DecisionRecord) -> Passage:
        """Returns a decision's passage, which is rebuilt from the record once the lane has forgotten it."""
        return self.passages.get(record.id) or recalled(record, record.verdict or Verdict(outcome=record.outcome))

    def end(self, passage: Passage) -> None:
        """Ends a passage. If it was undecided, it gets its final verdict, which opens nothing."""
        if passage.is_undecided:
            recorded = self.effects.record(passage.id).verdict
            self.apply(passage, Gone(as_pictured(recorded, final_verdict(passage, self.contexts(passage)))))
        else:
            self.apply(passage, Gone())

    @property
    def scenes(self) -> dict[str, Scene]:
        return {name: each.scene for name, each in self.health.items()}

    @property
    def remembered(self) -> dict[UUID, Passage]:
        return {key: each for key, each in self.passages.items() if not is_forgotten(each, self.scenes, self.now)}

    def end_those_gone(self) -> None:
        for passage in [*self.passages.values()]:
            if not passage.is_over and has_gone(passage, self.cameras, self.scenes, self.now):
                self.end(passage)

    def stop_waiting(self, passage: Passage) -> None:
        """Gives a passage its verdict without the cameras that have not shown it."""
        if passage.state is State.GATHERING:
            self.apply(passage, WaitOver(self.ruling(passage)))


class LaneChanged(Conflict):
    """A camera or its gate was renamed while the caller waited for the lane's lock."""


def _cameras(cameras: dict[str, Camera], name: str, record: DecisionRecord | None) -> dict[str, Camera]:
    if record and (
        name not in cameras or (cameras[name].gate, cameras[name].direction) != (record.gate, record.direction)
    ):
        # The camera has been moved or removed since, and the decision stays with the gate at which it was made.
        return {name: Camera.model_validate({"gate": record.gate, "direction": record.direction})}
    if name not in cameras:
        raise NotFound(f"There is no camera named {name!r}.")
    return lane_of(name, cameras)


@contextmanager
def open_lane(
    site: Site, transaction: Transaction, camera: str, record: DecisionRecord | None = None
) -> Iterator[LaneSession]:
    """Locks a camera's lane, or a decision's, and loads its passages. On leaving, it stores what has changed.

    The locks are in the database, so callers for one lane take turns in any number of processes.
    """
    all_cameras = all_settings(transaction, Camera)
    cameras = _cameras(all_cameras, camera, record)
    health = {name: lock_camera(transaction, name) for name in sorted(cameras)}
    now = site.clock()  # After the wait for the lock, or a pulse could be too old from the start.
    gate = find_setting(transaction, Gate, cameras[camera].gate)
    missing = gate is None or not all(each.last_contact for each in health.values())
    if missing and all_settings(transaction, Camera) != all_cameras:
        raise LaneChanged("A camera or a gate was changed at this very moment. Try again.")
    stored = stored_passages(transaction, list(cameras))
    # Once our own clock has been set back, every new frame would seem older than the last and open nothing.
    set_back = any((each.last_frame or now) - now > CLOCK_SLACK for each in health.values())
    lane = LaneSession(
        site,
        transaction,
        now,
        gate or Gate(),
        cameras,
        {name: each.restarted() if set_back else each.model_copy() for name, each in health.items()},
        {key: each.within(cameras) for key, each in stored.items()},
    )
    for passage in [*lane.passages.values()] if set_back else ():
        lane.end(passage)
    lane.end_those_gone()
    lane.passages = {} if set_back else lane.remembered
    yield lane
    for passage in [*lane.passages.values()]:
        if passage.wait and now >= passage.wait.until:
            lane.stop_waiting(passage)
    lane.end_those_gone()
    _save(lane, health, stored)


def _save(lane: LaneSession, health: dict[str, Health], stored: dict[UUID, Passage]) -> None:
    lane.effects.save()
    for name, each in lane.health.items():
        if vars(each) != vars(health[name]):
            save_health(lane.transaction, name, each)
    kept = lane.remembered
    for key in stored.keys() - kept.keys():
        drop_passage(lane.transaction, key)
    for key, passage in kept.items():
        if passage is not stored.get(key):
            save_passage(lane.transaction, passage, new=key not in stored)
