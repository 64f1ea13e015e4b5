"""The page that shows, exports and erases what is held about a plate, a holder or a passage."""

from typing import Annotated
from urllib.parse import quote
from uuid import UUID

from fastapi import Query, Response

from gatepost.application import personal_data
from gatepost.application.decisions import get_decision
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.fields import Filter, PlateText
from gatepost.domain.access import Permission
from gatepost.platform.errors import Conflict
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.PERSONAL_DATA)


class About(Filter):
    """Whom the page is about. Without any of these, it asks."""

    plate: PlateText | None = None
    holder: UUID | None = None
    decision: UUID | None = None


@router.get("/privacy")
def privacy_page(
    render: Render, site: CurrentSite, caller: CurrentCaller, about: Annotated[About, Query()]
) -> Response:
    if about.decision:
        subject, path = personal_data.passage_subject(site, about.decision), f"/v1/decisions/{about.decision}"
    elif about.holder:
        subject, path = personal_data.holder_subject(site, about.holder), f"/v1/holders/{about.holder}"
    elif about.plate:
        try:
            subject = personal_data.plate_subject(site, about.plate)
        except Conflict as doubt:
            return render("privacy_search", plate=about.plate, problem=str(doubt))
        path = f"/v1/plates/{quote(subject.plates[0].plate)}"
    else:
        return render("privacy_search", plate=None, problem=None)
    decision = get_decision(site, about.decision) if about.decision else None
    held = personal_data.what_is_held(site, subject, caller.by)
    return render("privacy", subject=subject, decision=decision, path=path, held=held)
