"""Who may call a staff route. A route is for admins alone unless it, or its router, says what it `needs`."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from fastapi import Depends, HTTPException, Request
from starlette.concurrency import run_in_threadpool

from gatepost.application.decisions import get_decision
from gatepost.application.site import Site
from gatepost.decision.fields import parse_id
from gatepost.domain.access import Caller, Gates, Permission
from gatepost.web.auth import CurrentCaller


@dataclass(frozen=True)
class _Need:
    """Marks a route with its permissions. `authorise` checks them, so that a route's own can replace its router's."""

    permissions: tuple[Permission, ...]

    async def __call__(self) -> None:
        pass


def needs(*permissions: Permission) -> list[Any]:
    """Returns the `dependencies` of a route that a caller with any one of these permissions may use."""
    return [Depends(_Need(permissions))] if permissions else []


ADMINS = needs(Permission.MANAGE_SITE)
ALL_STAFF = needs(*Permission)


def needed_by(route: Any) -> tuple[Permission, ...]:
    marks = [each.dependency for each in route.dependencies if isinstance(each.dependency, _Need)]
    return marks[-1].permissions if marks else (Permission.MANAGE_SITE,)


def check_gate(caller: Caller, gate: str) -> None:
    if not caller.has_gate(gate):
        raise HTTPException(403, "This belongs to a gate that is not one of yours.")


def narrowed(caller: Caller, gate: str | None) -> Gates:
    """Returns the one gate that a request names, which must be the caller's, or else all of the caller's."""
    if not gate:
        return caller.gates
    check_gate(caller, gate)
    return frozenset({gate})


def own_decision(site: Site, caller: Caller, decision_id: str) -> UUID:
    """Parses a decision's id, and refuses one of another gate."""
    decision = parse_id(decision_id)
    if caller.gates is not None:
        check_gate(caller, get_decision(site, decision).gate)
    return decision


async def authorise(request: Request, caller: CurrentCaller) -> None:
    """Refuses a caller who lacks the route's permission, or the `{gate}` or `{decision_id}` that its path names."""
    needed, named = needed_by(request.scope["route"]), request.path_params
    if not caller.may(*needed):
        if needed == (Permission.MANAGE_SITE,):
            raise HTTPException(403, "Only an admin may do this.")
        wanted = " or ".join(needed)
        raise HTTPException(
            403, f"This key needs the scope {wanted}." if caller.key else "Your account may not do this."
        )
    if "gate" in named:
        check_gate(caller, named["gate"])
    if "decision_id" in named and caller.gates is not None:
        await run_in_threadpool(own_decision, request.app.state.site, caller, named["decision_id"])
