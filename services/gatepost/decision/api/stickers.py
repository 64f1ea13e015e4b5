"""Routes for a guard's answer on which sticker is a permit."""

from typing import Annotated

from fastapi import Path, Response
from pydantic import BaseModel

from gatepost.application import audit, stickers
from gatepost.decision.context import CurrentSite, api_router, returns
from gatepost.decision.downloads import jpeg
from gatepost.decision.fields import DecisionId, Text
from gatepost.decision.permissions import needs
from gatepost.decision.schemas import Attempt
from gatepost.domain.access import Permission
from gatepost.web.auth import CurrentCaller

router = api_router("decisions")
Index = Annotated[int, Path(ge=0, description="Its place in the decision's `stickers`.")]


class Naming(BaseModel, extra="forbid"):
    """The design that a guard says a sticker is."""

    design: Text | None
    """Null for a sticker that is none of the site's permits."""


@router.get(
    "/decisions/{decision_id}/stickers/{index}", dependencies=needs(Permission.READ_DECISIONS), **returns("image/jpeg")
)
def get_sticker(decision_id: DecisionId, index: Index, site: CurrentSite, caller: CurrentCaller) -> Response:
    picture = stickers.get_sticker(site, decision_id, index)
    audit.audit_picture(site, decision_id, caller.by)
    return jpeg(picture)


@router.put("/decisions/{decision_id}/stickers/{index}", dependencies=needs(Permission.ANSWER_DECISIONS))
def name_sticker(
    decision_id: DecisionId, index: Index, naming: Naming, caller: CurrentCaller, site: CurrentSite
) -> Attempt:
    """Teaches the site a sticker. It is apart from the answer, since guards also let in drivers without a permit."""
    stickers.name_sticker(site, decision_id, index, naming.design, caller.by)
    return Attempt(worked=True, message="Noted. The site learns from it within five minutes.")
