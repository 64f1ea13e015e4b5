"""HTTP for security staff."""

from fastapi import APIRouter

from gatepost.access import Role
from gatepost.decision.service import DecisionService
from gatepost.staff.decisions import decision_routes
from gatepost.staff.gates import gate_routes
from gatepost.staff.plates import plate_routes
from gatepost.staff.site import site_routes
from gatepost.web.auth import only


def staff_routes(service: DecisionService) -> APIRouter:
    router = APIRouter(prefix="/v1", dependencies=[only(Role.GUARD, Role.ADMIN)])
    for routes in (decision_routes, gate_routes, plate_routes, site_routes):
        router.include_router(routes(service))
    return router
