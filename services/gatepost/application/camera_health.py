"""Each camera's health, for staff."""

from datetime import datetime
from statistics import median

from pydantic import BaseModel
from sqlmodel import Session, col, select

from gatepost.domain.rules.health import Health, Status
from gatepost.domain.rules.site import Camera
from gatepost.storage.site_settings import all_settings
from gatepost.storage.tables import CameraRow, DecisionRow

MIN_WINDSHIELD_WIDTH = 200
"""A permit is about a fourteenth of it, and needs some 14 pixels: docs/cameras.md."""
RECENT_PASSAGES, MIN_PASSAGES = 20, 3


class CameraHealth(BaseModel):
    camera: str
    status: Status
    last_frame: datetime | None
    frames_per_second: float
    clock_skew_seconds: float | None
    windshield_width: int | None
    """In pixels: the median of its recent passages."""
    notice: str | None


def _windshield_width(session: Session, camera: str) -> int | None:
    query = select(DecisionRow.verdict).where(DecisionRow.camera == camera).order_by(col(DecisionRow.time).desc())
    arrived = (
        each for each in session.exec(query.limit(RECENT_PASSAGES)) if each["outcome"] not in {"none", "pending"}
    )
    boxes = [each["windshield"]["box"] for each in arrived if each.get("windshield")]
    return round(median(box[2] - box[0] for box in boxes)) if len(boxes) >= MIN_PASSAGES else None


def _notice(width: int | None) -> str | None:
    if width is None or width >= MIN_WINDSHIELD_WIDTH:
        return None
    return (
        f"Windshields are about {width} pixels wide here, too small for permits to be verified reliably. "
        f"Zoom in, move the camera closer or raise its resolution until they are at least {MIN_WINDSHIELD_WIDTH}."
    )


def camera_health(session: Session, now: datetime) -> list[CameraHealth]:
    found = []
    for name, camera in all_settings(session, Camera).items():
        health = Health.model_validate(session.get_one(CameraRow, name).health)
        width = _windshield_width(session, name)
        found.append(
            CameraHealth(
                camera=name,
                status=health.status(camera, now),
                last_frame=health.last_frame,
                frames_per_second=round(health.frames_per_second(now), 2),
                clock_skew_seconds=health.skew_seconds and round(health.skew_seconds, 1),
                windshield_width=width,
                notice=_notice(width),
            )
        )
    return found
