"""The pages for guards. They read through the use cases, and their forms change things by calling the API."""

from fastapi import Response

from gatepost.application import (
    decisions,
    gates,
    guards,
    passes,
    presence,
)
from gatepost.application.gate_view import find_vehicle_to_show
from gatepost.application.going_live.marks import get_marking
from gatepost.application.site_settings import list_settings
from gatepost.decision.console.cases import case_of
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.fields import DecisionId
from gatepost.decision.permissions import needs, own_decision
from gatepost.domain.access import Permission
from gatepost.domain.passages.whereabouts import WAITS_FOR
from gatepost.domain.rules.site import Camera, Gate, Group
from gatepost.domain.search import Search
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.READ_DECISIONS)
RECENT_SHOWN = 8
"""How many of the latest decisions the live page lists. Chosen by judgement."""


@router.get("/")
def live_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    all_gates = caller.own(list_settings(site, Gate))
    watched = {camera.gate for camera in list_settings(site, Camera).values()}
    shown = {name: find_vehicle_to_show(site, name) for name in all_gates if name in watched}
    return render(
        "live",
        gates={name: gate for name, gate in all_gates.items() if name in watched or gate.barrier},
        watched=watched,
        cases={name: case_of(site, each, caller.gates) for name, each in shown.items() if each},
        held=gates.list_held_gates(site),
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


@router.get("/decisions/{decision_id}")
def decision_page(render: Render, caller: CurrentCaller, decision_id: DecisionId, site: CurrentSite) -> Response:
    case = case_of(site, decisions.get_decision(site, decision_id), caller.gates)
    return render("decision", case=case, marking=get_marking(site, decision_id))


@router.get("/on-site")
def on_site_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    present = presence.list_on_site(site, caller.gates)
    return render("on_site", present=present)


@router.get("/passes", dependencies=needs(Permission.READ_REGISTRY, Permission.ISSUE_PASSES))
def passes_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    return render("passes", passes=passes.list_passes(site, caller.gates), groups=list_settings(site, Group))
