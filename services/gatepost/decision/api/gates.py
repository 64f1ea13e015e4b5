"""Opening gates by hand, testing outputs, and the cameras' health."""

import json
from uuid import uuid4

from fastapi import Response
from pydantic import BaseModel
from sqlmodel import select

from gatepost.application import guards
from gatepost.application.camera_health import CameraHealth, camera_health
from gatepost.decision.context import ADMINS, Service, Store, api_router, returns
from gatepost.decision.downloads import jpeg
from gatepost.decision.fields import Note
from gatepost.domain.rules.site import Name, Webhook
from gatepost.outputs.barriers import PulseFailed, send_pulse
from gatepost.outputs.webhooks import post
from gatepost.platform.errors import NotFound
from gatepost.storage.audit import audit
from gatepost.storage.outbox import PULSE_LIFE
from gatepost.storage.site_settings import get_setting
from gatepost.storage.tables import HoldRow, PulseRow, SnapshotRow
from gatepost.web.auth import CurrentCaller

router = api_router("gates")


class Attempt(BaseModel):
    worked: bool
    message: str


@router.post("/gates/{gate}/open")
def open_gate(gate: Name, caller: CurrentCaller, service: Service, body: Note | None = None) -> Attempt:
    """Sends one pulse, and says how it went."""
    with service.database.transaction() as session:
        barrier = guards.barrier_of(session, gate)
        audit(session, caller.name, "gate.opened", gate, body.note if body else "")
    try:
        send_pulse(barrier, PulseRow(gate=gate, expires=service.clock() + PULSE_LIFE), PULSE_LIFE.total_seconds())
    except PulseFailed as error:
        return Attempt(worked=False, message=str(error))
    return Attempt(worked=True, message=f"The barrier at {gate} took the pulse.")


@router.post("/webhooks/{name}/test", dependencies=ADMINS)
def test_webhook(name: Name, service: Service) -> Attempt:
    """Sends one signed message of the type `test`, and says how it went."""
    with service.database.transaction() as session:
        webhook, now = get_setting(session, Webhook, name), service.clock()
    failure = post(
        webhook, f"msg_{uuid4().hex}", json.dumps({"type": "test", "timestamp": now.isoformat(), "data": {}}), now
    )
    return Attempt(worked=not failure, message=f"It failed with {failure}." if failure else "The receiver took it.")


@router.get("/holds")
def gates_held_open(session: Store) -> list[str]:
    return sorted(session.exec(select(HoldRow.gate)))


@router.put("/holds/{gate}", status_code=204)
def hold_gate_open(
    gate: Name, caller: CurrentCaller, service: Service, session: Store, body: Note | None = None
) -> None:
    """The emergency switch."""
    guards.hold_open(session, gate, caller.name, body.note if body else "", service.clock())


@router.delete("/holds/{gate}", status_code=204)
def release_gate(gate: Name, caller: CurrentCaller, session: Store) -> None:
    guards.release(session, gate, caller.name)


@router.get("/camera-health")
def cameras_health(service: Service, session: Store) -> list[CameraHealth]:
    return camera_health(session, service.clock())


@router.get("/cameras/{name}/snapshot", dependencies=ADMINS, **returns("image/jpeg"))
def camera_snapshot(name: Name, session: Store) -> Response:
    """One of its frames, at most 30 seconds older than its latest."""
    if (snapshot := session.get(SnapshotRow, name)) is None:
        raise NotFound("No frame of this camera is kept.")
    return jpeg(snapshot.jpeg)
