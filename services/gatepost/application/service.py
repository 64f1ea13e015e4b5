"""The decision service, as gateways call it. Its methods block."""

import logging
import threading
from collections.abc import Callable
from datetime import UTC, datetime

from sqlmodel import select

from gatepost.application.camera_session import open_camera_session
from gatepost.application.frames import FrameJudge
from gatepost.application.policy_context import PolicyContextLoader
from gatepost.auth import digest, keys, users
from gatepost.domain.access import Credentials, Identity
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.decision import BarrierState
from gatepost.domain.lane import Lane, Parked
from gatepost.domain.messages import CameraContext, DecideRequest, DecideResponse, EvidenceImage
from gatepost.domain.rules.policy import judge
from gatepost.domain.rules.site import Camera
from gatepost.domain.verdict import Outcome, Verdict
from gatepost.platform import metrics
from gatepost.platform.settings import Settings
from gatepost.storage import examples, retention
from gatepost.storage.database import Database
from gatepost.storage.passages import stored_passages
from gatepost.storage.site_settings import find_setting
from gatepost.storage.tables import PassageRow, SiteRow

log = logging.getLogger(__name__)


def _now() -> datetime:
    return datetime.now(UTC)


class DecisionService:
    def __init__(self, settings: Settings, clock: Callable[[], datetime] = _now) -> None:
        self.settings, self.clock = settings, clock
        self.database, self.context_loader = Database(settings), PolicyContextLoader(settings)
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

    def camera_context(self, camera: str, known_revision: str) -> CameraContext:
        with self.database.transaction() as session:
            revision, settings = str(examples.heads_revision(session)), find_setting(session, Camera, camera)
            heads = [] if revision == known_revision else examples.stored_heads(session)
            passages = {str(key): each for key, each in stored_passages(session, camera).items() if not each.ended}
            parked = [
                Parked(box=each.still_at, allowed=each.outcome is Outcome.ALLOW, others=each.company)
                for each in passages.values()
                if each.parked and each.still_at
            ]
            lane = Lane(polygon=settings.lane if settings else [], parked=parked)
            decided = [key for key, each in passages.items() if each.outcome in {Outcome.ALLOW, Outcome.DENY}]
            return CameraContext(revision, {row.network: row.data for row in heads}, lane, decided)

    def check(self, analysis: FrameAnalysis) -> Verdict:
        """Under the default policy. Records nothing."""
        with self.database.transaction() as session:
            return judge(analysis, self.context_loader.load(session, analysis.plate, self.clock()))

    def decide(self, frame: DecideRequest) -> DecideResponse:
        """Returns only once the decision is committed."""
        with (
            self.database.transaction() as session,
            open_camera_session(session, self.context_loader, frame.camera, self.clock()) as camera_session,
        ):
            response = FrameJudge(camera_session, frame).decide()
            if frame.analysis and camera_session.health.snapshot_is_due(camera_session.now):
                response = response.model_copy(update={"wants_snapshot": True})
        if response.decision.barrier is BarrierState.WAITING:
            self.pulse_queued.set()
        decision = response.decision
        metrics.DECIDED.labels(frame.camera, decision.outcome).inc()
        if response.wants_picture:
            fields = decision.model_dump(mode="json", include={"id", "camera", "outcome", "reasons"})
            log.info("Decided", extra={"fields": fields})
        return response

    def store_evidence(self, evidence_image: EvidenceImage) -> None:
        retention.store_picture(self.database, self.settings, evidence_image, self.clock())

    def end_silent_passages(self) -> None:
        """For cameras that have sent nothing more."""
        with self.database.transaction() as session:
            cameras = set(session.exec(select(PassageRow.camera)))
        for camera in cameras:
            with (
                self.database.transaction() as session,
                open_camera_session(session, self.context_loader, camera, self.clock()),
            ):
                pass
