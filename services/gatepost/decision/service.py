"""The decision service, as gateways call it. Its methods block."""

import logging
import threading
from collections.abc import Callable
from datetime import UTC, datetime

from sqlmodel import select

from gatepost import metrics
from gatepost.access import Credentials, Identity
from gatepost.brief import Brief, Keepsake
from gatepost.decision.facts import FactFinder
from gatepost.decision.frames import FrameJudge
from gatepost.decision.post import manned_post
from gatepost.decision.rules.policy import judge
from gatepost.decision.rules.site import Camera
from gatepost.decision.store import digest, keys, lessons, retention, users
from gatepost.decision.store.database import Database
from gatepost.decision.store.passages import stored_passages
from gatepost.decision.store.site_settings import find_setting
from gatepost.decision.store.tables import PassageRow, SiteRow
from gatepost.settings import Settings
from gatepost.sighting import BarrierState, Frame, Lane, Outcome, Parked, Ruling, Sighting, Verdict

log = logging.getLogger(__name__)


def _now() -> datetime:
    return datetime.now(UTC)


class DecisionService:
    def __init__(self, settings: Settings, clock: Callable[[], datetime] = _now) -> None:
        self.settings, self.clock = settings, clock
        self.database, self.finder = Database(settings), FactFinder(settings)
        self.pulse_queued = threading.Event()

    def identify(self, credentials: Credentials) -> Identity:
        with self.database.transaction() as session:
            if credentials.session:
                return Identity(caller=users.identify(session, credentials.session, self.clock()))
            if credentials.digest:
                return digest.identify_by_digest(session, credentials.digest, self.clock())
            caller = keys.identify(session, credentials.key)
            return Identity(caller=caller) if caller else digest.challenge(session, self.clock())

    def ready(self) -> bool:
        with self.database.transaction() as session:
            return session.get(SiteRow, 1) is not None

    def brief(self, camera: str, known_revision: str) -> Brief:
        with self.database.transaction() as session:
            revision, settings = str(lessons.heads_revision(session)), find_setting(session, Camera, camera)
            heads = [] if revision == known_revision else lessons.stored_heads(session)
            passages = {str(key): each for key, each in stored_passages(session, camera).items() if not each.ended}
            parked = [
                Parked(box=each.still_at, allowed=each.outcome is Outcome.ALLOW, others=each.company)
                for each in passages.values()
                if each.parked and each.still_at
            ]
            lane = Lane(polygon=settings.lane if settings else [], parked=parked)
            decided = [key for key, each in passages.items() if each.outcome in {Outcome.ALLOW, Outcome.DENY}]
            return Brief(revision, {row.network: row.data for row in heads}, lane, decided)

    def check(self, sighting: Sighting) -> Verdict:
        """Under the default policy. Records nothing."""
        with self.database.transaction() as session:
            return judge(sighting, self.finder.about(session, sighting.plate, self.clock()))

    def decide(self, frame: Frame) -> Ruling:
        """Returns only once the decision is committed."""
        with (
            self.database.transaction() as session,
            manned_post(session, self.finder, frame.camera, self.clock()) as post,
        ):
            ruling = FrameJudge(post, frame).ruling()
            if frame.sighting and post.health.snapshot_is_due(post.now):
                ruling = ruling.model_copy(update={"wants_snapshot": True})
        if ruling.decision.barrier is BarrierState.WAITING:
            self.pulse_queued.set()
        decision = ruling.decision
        metrics.DECIDED.labels(frame.camera, decision.outcome).inc()
        if ruling.wants_picture:
            fields = decision.model_dump(mode="json", include={"id", "camera", "outcome", "reasons"})
            log.info("Decided", extra={"fields": fields})
        return ruling

    def keep(self, keepsake: Keepsake) -> None:
        retention.keep_picture(self.database, self.settings, keepsake, self.clock())

    def end_silent_passages(self) -> None:
        """For cameras that have sent nothing more."""
        with self.database.transaction() as session:
            cameras = set(session.exec(select(PassageRow.camera)))
        for camera in cameras:
            with self.database.transaction() as session, manned_post(session, self.finder, camera, self.clock()):
                pass
