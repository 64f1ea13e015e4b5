"""The pages for guards. They read through the use cases, and their forms change things by calling the API."""

from typing import Annotated

from fastapi import Query, Response

from gatepost.application import (
    decisions,
    gates,
    guards,
    passes,
    presence,
    reports,
)
from gatepost.application.gate_view import find_vehicle_to_show
from gatepost.application.site_settings import list_settings
from gatepost.decision.console.cases import case_of
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.fields import DecisionId
from gatepost.decision.permissions import needs, own_decision
from gatepost.decision.query import DecisionQuery, find_page
from gatepost.domain.access import Permission
from gatepost.domain.passages.whereabouts import WAITS_FOR
from gatepost.domain.rules.site import Gate, Group
from gatepost.domain.search import Search
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.READ_DECISIONS)
RECENT_SHOWN = 8
"""How many of the latest decisions the live page lists. Chosen by judgement."""


@router.get("/")
def live_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    all_gates = caller.own(list_settings(site, Gate))
    shown = {name: find_vehicle_to_show(site, name) for name in all_gates}
    return render(
        "live",
        gates=all_gates,
        cases={name: case_of(site, each, caller.gates) for name, each in shown.items() if each},
        held=gates.list_held_gates(site),
        unwell=[each for each in reports.camera_health(site, caller.gates) if each.status in {"stale", "frozen"}],
        recent=decisions.search_decisions(site, Search(gates=caller.gates), RECENT_SHOWN),
    )


@router.get("/waiting")
def waiting_badge(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    """Renders the count of waiting reviews for the menu."""
    found = guards.list_waiting_reviews(site, caller.gates)
    return render("waiting", waiting=found, urgent=any(site.clock() - each.time < WAITS_FOR for each in found))


@router.get("/review")
def review_page(render: Render, caller: CurrentCaller, site: CurrentSite, show: str = "") -> Response:
    found = guards.list_waiting_reviews(site, caller.gates)
    shown = decisions.get_decision(site, own_decision(site, caller, show)) if show else next(iter(found), None)
    return render("review", waiting=found, case=case_of(site, shown, caller.gates) if shown else None)


@router.get("/decisions")
def search_page(
    render: Render, caller: CurrentCaller, query: Annotated[DecisionQuery, Query()], site: CurrentSite
) -> Response:
    page = find_page(site, query, caller)
    filters = query.model_dump(mode="json", exclude={"limit", "cursor"}, exclude_none=True)
    return render(
        "search",
        page=page,
        filters=filters,
        gates=caller.own(list_settings(site, Gate)),
        types=VEHICLE_TREE,
    )


@router.get("/decisions/{decision_id}")
def decision_page(render: Render, caller: CurrentCaller, decision_id: DecisionId, site: CurrentSite) -> Response:
    return render("decision", case=case_of(site, decisions.get_decision(site, decision_id), caller.gates))


@router.get("/on-site")
def on_site_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    present = presence.list_on_site(site, caller.gates)
    return render("on_site", present=present)


@router.get("/passes", dependencies=needs(Permission.READ_REGISTRY, Permission.ISSUE_PASSES))
def passes_page(render: Render, site: CurrentSite) -> Response:
    return render("passes", passes=passes.list_passes(site), groups=list_settings(site, Group))
