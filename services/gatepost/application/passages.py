"""Use cases for a camera's frames: what a gateway needs before it analyses one, and the decision on it."""

import logging

from gatepost.application.camera_session import open_camera_session
from gatepost.application.frames import FrameJudge
from gatepost.application.site import Site
from gatepost.domain.decision import BarrierState
from gatepost.domain.lane import Lane, Parked
from gatepost.domain.messages import CameraContext, DecideRequest, DecideResponse
from gatepost.domain.rules.site import Camera
from gatepost.domain.verdict import Outcome
from gatepost.platform import metrics
from gatepost.storage.examples import heads_revision, stored_heads
from gatepost.storage.passages import cameras_with_passages, stored_passages
from gatepost.storage.site_settings import find_setting

log = logging.getLogger(__name__)


def get_camera_context(site: Site, camera: str, known_revision: str) -> CameraContext:
    """Returns a camera's lane and its decided passages, and the site's heads if the gateway's are out of date."""
    with site.transaction() as transaction:
        revision, settings = str(heads_revision(transaction)), find_setting(transaction, Camera, camera)
        heads = {} if revision == known_revision else stored_heads(transaction)
        passages = {str(key): each for key, each in stored_passages(transaction, camera).items() if not each.ended}
    parked = [
        Parked(box=each.still_at, allowed=each.outcome is Outcome.ALLOW, others=each.company)
        for each in passages.values()
        if each.parked and each.still_at
    ]
    lane = Lane(polygon=settings.lane if settings else [], parked=parked)
    decided = [key for key, each in passages.items() if each.outcome in {Outcome.ALLOW, Outcome.DENY}]
    by_name = {network.value: head.data for network, head in heads.items()}
    return CameraContext(revision, by_name, lane, decided, settings.rotation if settings else 0)


def decide(site: Site, frame: DecideRequest) -> DecideResponse:
    """Adds a frame to its passage and judges it. It returns only once the decision is committed."""
    with (
        site.transaction() as transaction,
        open_camera_session(transaction, site.context_loader, frame.camera, site.clock()) as camera_session,
    ):
        response = FrameJudge(camera_session, frame).decide()
        if frame.analysis and camera_session.health.snapshot_is_due(camera_session.now):
            response = response.model_copy(update={"wants_snapshot": True})
    decision = response.decision
    if decision.barrier is BarrierState.WAITING:
        site.pulse_queued.set()
    metrics.DECIDED.labels(frame.camera, decision.outcome).inc()
    if response.wants_picture:
        fields = decision.model_dump(mode="json", include={"id", "camera", "outcome", "reasons"})
        log.info("Decided", extra={"fields": fields})
    return response


def end_silent_passages(site: Site) -> None:
    """Ends the passages of cameras that have stopped sending frames."""
    with site.transaction() as transaction:
        cameras = cameras_with_passages(transaction)
    for camera in cameras:
        with (
            site.transaction() as transaction,
            open_camera_session(transaction, site.context_loader, camera, site.clock()),
        ):
            pass  # Opening the session ends the passages that have timed out.
