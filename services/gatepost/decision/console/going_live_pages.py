"""The pages that say whether a gate is ready: the checklist, the report and the sample to check."""

from contextlib import suppress

from fastapi import Response

from gatepost.application import decisions, pictures
from gatepost.application.going_live import marks
from gatepost.application.going_live.checklist import checklist
from gatepost.application.going_live.report import gate_report
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.fields import Days, Text
from gatepost.decision.permissions import narrowed, needs, own_decision
from gatepost.domain.access import Permission
from gatepost.domain.going_live.report import DEFAULT_DAYS
from gatepost.platform.errors import NotFound
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.READ_REPORTS)


@router.get("/checklist")
def checklist_page(render: Render, site: CurrentSite, days: Days = DEFAULT_DAYS) -> Response:
    return render("checklist", checklist=checklist(site, days))


@router.get("/report")
def report_page(render: Render, site: CurrentSite, days: Days = DEFAULT_DAYS, gate: Text = "") -> Response:
    return render("report", report=gate_report(site, days, gate), gate=gate)


@router.get("/sample", dependencies=needs(Permission.MARK_DECISIONS))
def sample_page(
    render: Render, site: CurrentSite, caller: CurrentCaller, gate: Text = "", last: Text = "", drawn: bool = False
) -> Response:
    """Shows the next decision to check. `last` is the one that has just been marked, and `drawn` follows a draw."""
    due, before = marks.list_sample(site, narrowed(caller, gate)), None
    with suppress(NotFound):
        before = marks.get_marking(site, own_decision(site, caller, last))
    key = due[0].decision if due else None
    return render(
        "sample",
        due=due,
        before=before,
        gate=gate,
        drawn=drawn,
        decision=key and decisions.get_decision(site, key),
        has_picture=key and pictures.find_picture_time(site, key),
        size=marks.SAMPLE_SIZE,
        days=DEFAULT_DAYS,
    )
