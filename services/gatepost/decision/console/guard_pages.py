"""The pages for guards. They read through the use cases, and their forms change things by calling the API."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from fastapi import Query, Response

from gatepost.application import (
    decisions,
    gates,
    guards,
    looks,
    passes,
    permits,
    pictures,
    presence,
    registry,
    reports,
    vouching,
)
from gatepost.application.looks import Comparison
from gatepost.application.site import Site
from gatepost.application.site_settings import list_settings
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.fields import DecisionId
from gatepost.decision.permissions import needs, own_decision
from gatepost.decision.query import DecisionQuery, find_page
from gatepost.decision.schemas import Listed, listed
from gatepost.domain.access import Gates, Permission
from gatepost.domain.decision import Decision
from gatepost.domain.passages.whereabouts import WAITS_FOR
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.site import Gate, Group
from gatepost.domain.search import Search
from gatepost.domain.spellings import named_by
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.READ_DECISIONS)
RECENT_SHOWN = 8
"""How many of the latest decisions the live page lists. Chosen by judgement."""


@dataclass(frozen=True)
class Case:
    """A decision as a page shows it, with what the registry says of its plate now."""

    decision: Decision
    registration: Listed | None
    candidates: list[Listed]
    """The registrations that read the same, if there are several, for a guard to choose from."""
    picture: str | None
    """The picture's URL, which changes when the picture does."""
    designs: list[str]
    unseen: bool
    """Whether no camera shows the vehicle at the gate, so that opening needs the guard's word."""
    looks: Comparison
    verifies: bool
    """Whether it counts as a verification of its permit."""

    @property
    def link(self) -> str:
        """Its review page. A reload could show a newer vehicle in its place."""
        return f"/review?show={self.decision.id}"


def _case(site: Site, decision: Decision, own_gates: Gates) -> Case:
    key, plate = UUID(decision.id), decision.shown_plate or ""
    alike = registry.find_candidates(site, plate) if plate else {}
    named = named_by(plate, alike)
    undecided = Reason.PLATE_AMBIGUOUS in decision.reasons and not decision.corrected_plate
    entry = alike[named[0]] if len(named) == 1 and not (undecided and len(alike) > 1) else None
    candidates = [listed(each) for each in alike.values()] if len(alike) > 1 else []
    taken = pictures.find_picture_time(site, key)
    picture = f"/v1/decisions/{decision.id}/picture?taken={taken.timestamp():.3f}" if taken else None
    designs = [design.name for design in permits.list_designs(site)]
    unseen = not guards.is_in_view(site, key)
    comparison, verifies = looks.compare(site, key, own_gates), vouching.counts_as_verification(site, key)
    shown = listed(entry) if entry else None
    return Case(decision, shown, candidates, picture, designs, unseen, comparison, verifies)


@router.get("/")
def live_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    all_gates = caller.own(list_settings(site, Gate))
    latest = {name: decisions.search_decisions(site, Search(gate=name), 1) for name in all_gates}
    return render(
        "live",
        gates=all_gates,
        cases={name: _case(site, found[0], caller.gates) for name, found in latest.items() if found},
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
    return render("review", waiting=found, case=_case(site, shown, caller.gates) if shown else None)


@router.get("/decisions")
def search_page(
    render: Render, caller: CurrentCaller, query: Annotated[DecisionQuery, Query()], site: CurrentSite
) -> Response:
    page = find_page(site, query, caller.gates)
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
    return render("decision", case=_case(site, decisions.get_decision(site, decision_id), caller.gates))


@router.get("/on-site")
def on_site_page(render: Render, caller: CurrentCaller, site: CurrentSite) -> Response:
    present = presence.list_on_site(site, caller.gates)
    return render("on_site", present=present)


@router.get("/passes", dependencies=needs(Permission.READ_REGISTRY, Permission.ISSUE_PASSES))
def passes_page(render: Render, site: CurrentSite) -> Response:
    return render("passes", passes=passes.list_passes(site), groups=list_settings(site, Group))
