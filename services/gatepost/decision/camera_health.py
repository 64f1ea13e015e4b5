"""Each camera's health, for staff."""

from datetime import datetime

from pydantic import BaseModel
from sqlmodel import Session

from gatepost.decision.rules.health import Health, Status
from gatepost.decision.rules.site import Camera
from gatepost.decision.store.site_settings import all_settings
from gatepost.decision.store.tables import CameraRow


class CameraHealth(BaseModel):
    camera: str
    status: Status
    last_frame: datetime | None
    frames_per_second: float
    clock_skew_seconds: float | None


def camera_health(session: Session, now: datetime) -> list[CameraHealth]:
    found = []
    for name, camera in all_settings(session, Camera).items():
        health = Health.model_validate(session.get_one(CameraRow, name).health)
        found.append(
            CameraHealth(
                camera=name,
                status=health.status(camera, now),
                last_frame=health.last_frame,
                frames_per_second=round(health.frames_per_second(now), 2),
                clock_skew_seconds=health.skew_seconds and round(health.skew_seconds, 1),
            )
        )
    return found
