"""Searching and answering decisions."""

from contextlib import suppress
from datetime import time
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from gatepost.decision.guards import answer
from gatepost.decision.service import DecisionService
from gatepost.decision.store.decisions import as_decision, decision_row, search_decisions
from gatepost.decision.store.tables import PictureRow
from gatepost.errors import NotFound
from gatepost.sighting import Decision, Outcome
from gatepost.staff.fields import Note
from gatepost.staff.query import DecisionQuery, cursor_after, moment, position_of
from gatepost.web.auth import Calling
from gatepost.web.bodies import JsonRoute


class Page(BaseModel):
    items: list[Decision]
    next: str | None


class Word(Note):
    outcome: Literal["allow", "deny"]


async def _decision_id(decision_id: str) -> UUID:
    with suppress(ValueError):
        return UUID(decision_id)
    raise NotFound("There is no such decision.")


DecisionId = Annotated[UUID, Depends(_decision_id)]


def decision_routes(service: DecisionService) -> APIRouter:
    router, zone = APIRouter(prefix="/decisions", route_class=JsonRoute), service.settings.time_zone

    @router.get("")
    def list_decisions(query: Annotated[DecisionQuery, Query()]) -> Page:
        with service.database.transaction() as session:
            found = search_decisions(
                session,
                plate=query.plate,
                outcome=query.outcome,
                camera=query.camera,
                since=moment(query.since, zone) if query.since else None,
                until=moment(query.until, zone, time.max) if query.until else None,
                before=position_of(query.cursor) if query.cursor else None,
                limit=query.limit + 1,
            )
        items = found[: query.limit]
        return Page(items=items, next=cursor_after(items[-1]) if len(found) > query.limit else None)

    @router.get("/{decision_id}")
    def get_decision(decision_id: DecisionId) -> Decision:
        with service.database.transaction() as session:
            return as_decision(decision_row(session, decision_id))

    @router.get("/{decision_id}/picture")
    def get_picture(decision_id: DecisionId) -> Response:
        with service.database.transaction() as session:
            if (picture := session.get(PictureRow, decision_id)) is None:
                raise NotFound("No picture is kept for this decision.")
            return Response(picture.jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, no-store"})

    @router.post("/{decision_id}/answer")
    def answer_decision(decision_id: DecisionId, word: Word, caller: Calling) -> Decision:
        with service.database.transaction() as session:
            outcome = Outcome(word.outcome)
            decision = answer(session, service.finder, decision_id, outcome, caller.name, word.note, service.clock())
        service.pulse_queued.set()
        return decision

    return router
