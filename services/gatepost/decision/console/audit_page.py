"""The page of the audit trail."""

from typing import Annotated

from fastapi import Query, Response

from gatepost.application.audit import list_actors_and_actions
from gatepost.decision.audit_query import AuditQuery, find_entries
from gatepost.decision.console import audit_words
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.domain.access import Permission

router = page_router(Permission.READ_AUDIT)


@router.get("/audit")
def audit_page(render: Render, site: CurrentSite, query: Annotated[AuditQuery, Query()]) -> Response:
    entries, (actors, actions) = find_entries(site, query), list_actors_and_actions(site)
    return render(
        "audit",
        entries=entries,
        has_older=len(entries) == query.limit,
        filters=query.model_dump(exclude={"before", "limit"}, exclude_none=True),
        actors=[(each, each) for each in sorted({*actors, query.actor or ""} - {""})],
        actions=audit_words.choices(actions),
        words=audit_words,
    )
