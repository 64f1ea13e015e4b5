"""Routes for searching and answering decisions."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field

from gatepost.application import audit, decisions, guards, pictures, reports
from gatepost.application.pictures import Part
from gatepost.application.reports import Statistics
from gatepost.application.spreadsheets.decisions import decision_rows
from gatepost.decision.context import CurrentSite, api_router, returns
from gatepost.decision.downloads import csv_download, jpeg
from gatepost.decision.fields import Days, DecisionId, Note, PlateText
from gatepost.decision.permissions import needs
from gatepost.decision.query import DecisionFilter, DecisionQuery, Page, find_page
from gatepost.domain.access import Permission
from gatepost.domain.decision import Decision
from gatepost.domain.verdict import Outcome
from gatepost.web.auth import CurrentCaller

router = api_router("decisions")


class GuardAnswer(Note):
    """A guard's answer to a decision."""

    outcome: Literal["allow", "deny"]
    version: int | None = Field(None, ge=1, description="The version of the decision that the guard saw.")
    still_there: bool = Field(False, description="The guard can see that this vehicle is still at the barrier.")


class Correction(BaseModel, extra="forbid"):
    """The plate that a guard saw."""

    plate: PlateText


@router.get("/decisions", dependencies=needs(Permission.READ_DECISIONS))
def list_decisions(query: Annotated[DecisionQuery, Query()], site: CurrentSite, caller: CurrentCaller) -> Page:
    """Lists the decisions that match, newest first. Pass `next` as `cursor` for the next page."""
    return find_page(site, query, caller)


@router.get("/decisions.csv", dependencies=needs(Permission.READ_DECISIONS), **returns("text/csv"))
def export_decisions(query: Annotated[DecisionFilter, Query()], site: CurrentSite, caller: CurrentCaller) -> Response:
    """Exports all decisions that match, with times on the site's clock."""
    zone, as_typed = site.settings.time_zone, " ".join(str(value) for _, value in query if value)
    found = decisions.export_decisions(site, query.search(zone, caller.gates), as_typed, caller.by)
    return csv_download("decisions.csv", decision_rows(found, zone))


@router.get("/decisions/{decision_id}", dependencies=needs(Permission.READ_DECISIONS))
def get_decision(decision_id: DecisionId, site: CurrentSite) -> Decision:
    return decisions.get_decision(site, decision_id)


@router.get("/decisions/{decision_id}/picture", dependencies=needs(Permission.READ_DECISIONS), **returns("image/jpeg"))
def get_picture(
    decision_id: DecisionId, site: CurrentSite, caller: CurrentCaller, part: Part | None = None, live: bool = False
) -> Response:
    """Returns the decision's frame, or one part of it enlarged. A display of current traffic should set `live`."""
    picture = pictures.get_picture(site, decision_id, part)
    audit.audit_picture(site, decision_id, caller.by, live=live)
    return jpeg(picture)


@router.post("/decisions/{decision_id}/answer", dependencies=needs(Permission.ANSWER_DECISIONS))
def answer_decision(
    decision_id: DecisionId, guard_answer: GuardAnswer, caller: CurrentCaller, site: CurrentSite
) -> Decision:
    """Answers a decision.

    It gets 409 if the decision has changed since `version`. An allow opens the barrier only while the vehicle is there.
    """
    outcome, version, still_there = Outcome(guard_answer.outcome), guard_answer.version, guard_answer.still_there
    return guards.answer_decision(site, decision_id, outcome, guard_answer.note, caller.by, version, still_there)


@router.put("/decisions/{decision_id}/plate", dependencies=needs(Permission.ANSWER_DECISIONS))
def correct_plate(
    decision_id: DecisionId, correction: Correction, caller: CurrentCaller, site: CurrentSite
) -> Decision:
    """Names the plate that a guard saw. The passage is judged again, and the barrier stays as it is."""
    return guards.correct_plate(site, decision_id, correction.plate, caller.by)


@router.get("/statistics", dependencies=needs(Permission.READ_REPORTS))
def get_statistics(site: CurrentSite, days: Days = 7) -> Statistics:
    return reports.traffic_statistics(site, days)
