"""A guard's pages. They read through the API's own functions, and change things by calling the API."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated
from uuid import UUID

from fastapi import Query, Response
from sqlmodel import Session, col, select

from gatepost.application.service import DecisionService
from gatepost.decision.api import decisions, gates, plates
from gatepost.decision.api.registry import Listed, listed
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import Service, Store
from gatepost.decision.query import DecisionQuery
from gatepost.domain.access import Role
from gatepost.domain.decision import Decision
from gatepost.domain.rules.context import Registration
from gatepost.domain.rules.site import Gate, Group
from gatepost.domain.rules.tracking import WAITS_FOR
from gatepost.domain.verdict import Outcome
from gatepost.inference.runtime import Model
from gatepost.storage.decisions import Search, search_decisions
from gatepost.storage.examples import example_counts
from gatepost.storage.site_settings import all_settings
from gatepost.storage.tables import PassRow, PictureRow, RegistrationRow
from gatepost.vision.labels import VEHICLE_TREE

router = page_router(Role.GUARD, Role.ADMIN)
REVIEWS_SHOWN, REVIEWS_FROM = 50, timedelta(hours=12)


@dataclass(frozen=True)
class Case:
    """A decision, with what the registry says of its plate now."""

    decision: Decision
    registration: Listed | None
    is_visitor: bool
    picture: str | None
    """Its URL, which changes when the picture does."""
    designs: list[str]


def _case(decision: Decision, service: DecisionService, session: Session) -> Case:
    plate = decision.corrected_plate or decision.known_as
    entry: Registration | None = None
    if plate:
        entry = service.context_loader.governing_entries(session, [plate], service.clock()).get(plate)
    taken = session.exec(select(PictureRow.time).where(PictureRow.decision == UUID(decision.id))).first()
    picture = f"/v1/decisions/{decision.id}/picture?taken={taken.timestamp():.3f}" if taken else None
    designs = sorted(name for (name,) in example_counts(session, Model.STICKER_VERIFIER))
    return Case(decision, listed(entry) if entry else None, bool(entry and entry.visitor_pass), picture, designs)


def _holders(session: Session, wanted: list[str | None]) -> dict[str | None, str | None]:
    tables = (PassRow, RegistrationRow)
    found = (session.exec(select(table.plate, table.holder).where(col(table.plate).in_(wanted))) for table in tables)
    return {plate: holder for rows in found for plate, holder in rows}


def _waiting(service: DecisionService, session: Session) -> list[Decision]:
    return search_decisions(
        session, Search(outcome=Outcome.REVIEW, since=service.clock() - REVIEWS_FROM), None, REVIEWS_SHOWN
    )


@router.get("/")
def live(render: Render, service: Service, session: Store) -> Response:
    all_gates = all_settings(session, Gate)
    latest = {name: search_decisions(session, Search(gate=name), None, 1) for name in all_gates}
    return render(
        "live",
        gates=all_gates,
        cases={name: _case(found[0], service, session) for name, found in latest.items() if found},
        held=gates.gates_held_open(session),
        unwell=[each for each in gates.cameras_health(service, session) if each.status in {"stale", "frozen"}],
        recent=search_decisions(session, Search(), None, 8),
    )


@router.get("/waiting")
def waiting_badge(render: Render, service: Service, session: Store) -> Response:
    found = _waiting(service, session)
    return render("waiting", waiting=found, urgent=any(service.clock() - each.time < WAITS_FOR for each in found))


@router.get("/review")
def review(render: Render, service: Service, session: Store, show: str = "") -> Response:
    found = _waiting(service, session)
    shown = decisions.get_decision(decisions.parse_id(show), session) if show else next(iter(found), None)
    return render("review", waiting=found, case=_case(shown, service, session) if shown else None)


@router.get("/decisions")
def search(render: Render, query: Annotated[DecisionQuery, Query()], service: Service, session: Store) -> Response:
    page = decisions.list_decisions(query, service, session)
    holders = _holders(session, [each.corrected_plate or each.known_as for each in page.items])
    filters = query.model_dump(mode="json", exclude={"limit", "cursor"}, exclude_none=True)
    return render(
        "search", page=page, filters=filters, holders=holders, gates=all_settings(session, Gate), types=VEHICLE_TREE
    )


@router.get("/decisions/{decision_id}")
def decision_page(render: Render, decision_id: decisions.DecisionId, service: Service, session: Store) -> Response:
    return render("decision", case=_case(decisions.get_decision(decision_id, session), service, session))


@router.get("/on-site")
def on_site(render: Render, session: Store) -> Response:
    present = plates.on_site(session)
    return render("on_site", present=present, holders=_holders(session, [each.plate for each in present]))


@router.get("/passes")
def passes(render: Render, service: Service, session: Store) -> Response:
    return render("passes", passes=plates.passes_not_yet_over(session, service), groups=all_settings(session, Group))
