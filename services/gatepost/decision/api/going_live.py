"""Routes for marking decisions, and for the report and the checklist that say whether a gate is ready."""

from pydantic import BaseModel, Field

from gatepost.application.going_live import marks
from gatepost.application.going_live.checklist import checklist
from gatepost.application.going_live.report import gate_report
from gatepost.decision.context import CurrentSite, api_router
from gatepost.decision.fields import Days, DecisionId, Note, Text
from gatepost.decision.permissions import narrowed, needs
from gatepost.domain.access import Permission
from gatepost.domain.going_live.checklist import Checklist
from gatepost.domain.going_live.marks import Judgement, Marking
from gatepost.domain.going_live.report import DEFAULT_DAYS, Report
from gatepost.domain.verdict import Outcome
from gatepost.web.auth import CurrentCaller

router = api_router("going live", Permission.MARK_DECISIONS)


class NewMark(Note):
    """A judgement of what Gatepost decided before any guard did."""

    judgement: Judgement
    decided: Outcome | None = Field(None, description="The outcome that the marker saw. If it has changed, 409.")


class Draw(BaseModel, extra="forbid"):
    """Where to draw a sample."""

    gate: Text | None = Field(None, description="By default, all of the caller's gates.")


@router.get("/decisions/{decision_id}/mark", dependencies=needs(Permission.READ_DECISIONS))
def get_mark(decision_id: DecisionId, site: CurrentSite) -> Marking:
    """Returns what Gatepost decided before any guard did, with the mark on it if there is one."""
    return marks.get_marking(site, decision_id)


@router.put("/decisions/{decision_id}/mark")
def set_mark(decision_id: DecisionId, mark: NewMark, site: CurrentSite, caller: CurrentCaller) -> Marking:
    """Marks a decision, or changes its mark. This opens nothing."""
    return marks.mark_decision(site, decision_id, mark.judgement, mark.note, caller.by, mark.decided)


@router.delete("/decisions/{decision_id}/mark", status_code=204)
def delete_mark(decision_id: DecisionId, site: CurrentSite, caller: CurrentCaller) -> None:
    """Takes a mark back. A decision of the sample then waits for a mark again."""
    marks.mark_decision(site, decision_id, None, "", caller.by)


@router.get("/sample")
def list_sample(site: CurrentSite, caller: CurrentCaller, gate: Text = "") -> list[Marking]:
    """Lists the decisions that have been drawn at random and wait for a mark."""
    return marks.list_sample(site, narrowed(caller, gate))


@router.post("/sample")
def draw_sample(draw: Draw, site: CurrentSite, caller: CurrentCaller) -> list[Marking]:
    """Draws up to 20 decisions of the last 14 days. While earlier ones wait for a mark, it returns those."""
    return marks.draw_sample(site, narrowed(caller, draw.gate), caller.by)


@router.get("/report", dependencies=needs(Permission.READ_REPORTS))
def get_report(site: CurrentSite, days: Days = DEFAULT_DAYS, gate: Text = "") -> Report:
    """Reports how well each gate decides, by day and by night. What is not known is null."""
    return gate_report(site, days, gate)


@router.get("/checklist", dependencies=needs(Permission.READ_REPORTS))
def get_checklist(site: CurrentSite, days: Days = DEFAULT_DAYS, gate: Text = "") -> Checklist:
    """Says whether each gate is ready to go live, and what is missing."""
    return checklist(site, days, gate)
