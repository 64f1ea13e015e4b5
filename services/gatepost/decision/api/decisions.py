"""Searching and answering decisions."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Literal
from uuid import UUID

from fastapi import Depends, Query, Response
from pydantic import BaseModel

from gatepost.application import guards
from gatepost.application.statistics import Statistics, statistics
from gatepost.decision.context import ADMINS, Service, Store, api_router, returns
from gatepost.decision.downloads import csv_download, jpeg
from gatepost.decision.fields import Note, PlateText
from gatepost.decision.query import DecisionFilter, DecisionQuery, cursor_after, position_of
from gatepost.domain.decision import Decision
from gatepost.domain.geometry import Box, PixelBox
from gatepost.domain.verdict import Outcome
from gatepost.platform.errors import NotFound
from gatepost.storage.audit import audit
from gatepost.storage.decisions import as_decision, decision_row, search_decisions
from gatepost.storage.tables import PictureRow
from gatepost.vision.picture import crop, decode, encoded
from gatepost.web.auth import CurrentCaller

router = api_router("decisions")
CLOSE_UP_HEIGHT = 220
EXPORTED = [
    "time",
    "gate",
    "camera",
    "direction",
    "outcome",
    "reasons",
    "plate",
    "corrected_plate",
    "registration",
    "permit",
    "make",
    "model",
    "vehicle_type",
    "barrier",
    "guard",
    "note",
    "id",
]
Part = Literal["plate", "permit"]


class Page(BaseModel):
    items: list[Decision]
    next: str | None


class GuardAnswer(Note):
    outcome: Literal["allow", "deny"]


class Correction(BaseModel, extra="forbid"):
    plate: PlateText


def parse_id(decision_id: str) -> UUID:
    with suppress(ValueError):
        return UUID(decision_id)
    raise NotFound("There is no such decision.")


DecisionId = Annotated[UUID, Depends(parse_id)]


@router.get("/decisions")
def list_decisions(query: Annotated[DecisionQuery, Query()], service: Service, session: Store) -> Page:
    """Newest first. Pass `next` as `cursor` for the next page."""
    before = position_of(query.cursor) if query.cursor else None
    found = search_decisions(session, query.search(service.settings.time_zone), before, query.limit + 1)
    items = found[: query.limit]
    return Page(items=items, next=cursor_after(items[-1]) if len(found) > query.limit else None)


@router.get("/decisions.csv", **returns("text/csv"))
def export_decisions(
    query: Annotated[DecisionFilter, Query()], service: Service, session: Store, caller: CurrentCaller
) -> Response:
    """All that match, with times on the site's clock."""
    zone = service.settings.time_zone
    audit(
        session,
        caller.name,
        "decisions.exported",
        query.plate or "",
        " ".join(str(value) for _, value in query if value),
    )

    def rows() -> Iterator[list[object]]:
        yield [*EXPORTED]
        before = None
        while True:
            with service.database.transaction() as own:
                page = search_decisions(own, query.search(zone), before, 1000)
            if not page:
                return
            for each in page:
                yield [
                    each.time.astimezone(zone).isoformat(" ", "seconds"),
                    *(each.gate, each.camera, each.direction, each.outcome, " ".join(each.reasons)),
                    *(each.plate and each.plate.text, each.corrected_plate, each.registration),
                    each.permit and each.permit.design,
                    *((each.make_model.make, each.make_model.model) if each.make_model else (None, None)),
                    *(each.vehicle and each.vehicle.type, each.barrier),
                    *((each.answer.by, each.answer.note) if each.answer else (None, None)),
                    each.id,
                ]
            before = page[-1].time, UUID(page[-1].id)

    return csv_download("decisions.csv", rows())


@router.get("/decisions/{decision_id}")
def get_decision(decision_id: DecisionId, session: Store) -> Decision:
    return as_decision(decision_row(session, decision_id))


def close_up_box(decision: Decision, part: Part) -> PixelBox | None:
    """For the permit, the windshield where none is in this picture: a permit may have been seen in another frame."""
    if part == "plate":
        return decision.plate.box if decision.plate else None
    if decision.permit and decision.permit.box in [sticker.box for sticker in decision.stickers]:
        return decision.permit.box
    return decision.windshield.box if decision.windshield else None


@router.get("/decisions/{decision_id}/picture", **returns("image/jpeg"))
def get_picture(decision_id: DecisionId, session: Store, part: Part | None = None) -> Response:
    """The frame, or one part of it enlarged."""
    if (picture := session.get(PictureRow, decision_id)) is None:
        raise NotFound("No picture is kept for this decision.")
    if part is None:
        return jpeg(picture.jpeg)
    decision, pixels = get_decision(decision_id, session), decode(picture.jpeg)
    if (box := close_up_box(decision, part)) is None:
        raise NotFound(f"No {part} was seen.")
    window = Box(*(edge * pixels.shape[1] / decision.width for edge in box))
    window = Box.around(*window.centre, window.width + window.height / 2 + 2, window.height * 1.4 + 2)
    width = min(1200, round(CLOSE_UP_HEIGHT * window.width / window.height))
    return jpeg(encoded(crop(pixels, window, (width, CLOSE_UP_HEIGHT)), "JPEG"))


@router.post("/decisions/{decision_id}/answer")
def answer_decision(
    decision_id: DecisionId, guard_answer: GuardAnswer, caller: CurrentCaller, service: Service
) -> Decision:
    """The first answer stands; a later one gets 409. An allow opens the barrier only while the vehicle is there."""
    with service.database.transaction() as session:
        outcome = Outcome(guard_answer.outcome)
        decision = guards.answer(
            session, service.context_loader, decision_id, outcome, caller.name, guard_answer.note, service.clock()
        )
    service.pulse_queued.set()
    return decision


@router.put("/decisions/{decision_id}/plate")
def correct_plate(decision_id: DecisionId, correction: Correction, caller: CurrentCaller, session: Store) -> Decision:
    return guards.correct_plate(session, decision_id, correction.plate, caller.name)


@router.get("/statistics", dependencies=ADMINS)
def get_statistics(service: Service, session: Store, days: Annotated[int, Query(ge=1, le=90)] = 7) -> Statistics:
    return statistics(session, service.clock() - timedelta(days), service.settings.time_zone)
