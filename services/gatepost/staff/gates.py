"""Opening gates by hand, and the cameras' health."""

from fastapi import APIRouter
from sqlmodel import select

from gatepost.decision import guards
from gatepost.decision.camera_health import CameraHealth, camera_health
from gatepost.decision.rules.site import Name
from gatepost.decision.service import DecisionService
from gatepost.decision.store.tables import HoldRow
from gatepost.staff.fields import Note
from gatepost.web.auth import Calling
from gatepost.web.bodies import JsonRoute


def gate_routes(service: DecisionService) -> APIRouter:
    router, transaction = APIRouter(route_class=JsonRoute), service.database.transaction

    @router.post("/gates/{gate}/open", status_code=202)
    def open_gate(gate: Name, caller: Calling, body: Note | None = None) -> None:
        with transaction() as session:
            guards.open_by_hand(session, gate, caller.name, body.note if body else "", service.clock())
        service.pulse_queued.set()

    @router.get("/holds")
    def gates_held_open() -> list[str]:
        with transaction() as session:
            return sorted(session.exec(select(HoldRow.gate)))

    @router.put("/holds/{gate}", status_code=204)
    def hold_gate_open(gate: Name, caller: Calling, body: Note | None = None) -> None:
        with transaction() as session:
            guards.hold_open(session, gate, caller.name, body.note if body else "", service.clock())
        service.pulse_queued.set()

    @router.delete("/holds/{gate}", status_code=204)
    def release_gate(gate: Name, caller: Calling) -> None:
        with transaction() as session:
            guards.release(session, gate, caller.name)

    @router.get("/camera-health")
    def health() -> list[CameraHealth]:
        with transaction() as session:
            return camera_health(session, service.clock())

    return router
