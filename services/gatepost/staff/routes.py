"""HTTP for security staff."""

from contextlib import suppress
from datetime import time
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel

from gatepost.access import Role
from gatepost.decision.service import DecisionService
from gatepost.decision.store.decisions import find_decision, search_decisions
from gatepost.sighting import Decision
from gatepost.staff.query import DecisionQuery, cursor_after, moment, position_of
from gatepost.web.auth import only


class Page(BaseModel):
    items: list[Decision]
    next: str | None


def staff_routes(service: DecisionService) -> APIRouter:
    router = APIRouter(dependencies=[only(Role.GUARD, Role.ADMIN)])

    @router.get("/v1/decisions")
    def list_decisions(query: Annotated[DecisionQuery, Query()]) -> Page:
        with service.database.transaction() as session:
            found = search_decisions(
                session,
                plate=query.plate,
                outcome=query.outcome,
                camera=query.camera,
                since=moment(query.since, service.zone) if query.since else None,
                until=moment(query.until, service.zone, time.max) if query.until else None,
                before=position_of(query.cursor) if query.cursor else None,
                limit=query.limit + 1,
            )
        items = found[: query.limit]
        return Page(items=items, next=cursor_after(items[-1]) if len(found) > query.limit else None)

    @router.get("/v1/decisions/{decision_id}")
    def get_decision(decision_id: str) -> Decision:
        with suppress(ValueError), service.database.transaction() as session:
            if decision := find_decision(session, UUID(decision_id)):
                return decision
        raise HTTPException(404, "There is no such decision.")

    return router
