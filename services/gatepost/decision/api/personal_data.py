"""Routes for seeing, exporting and erasing all that is held about a plate, a holder or a passage."""

from collections.abc import Callable
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Response
from pydantic import BaseModel, Field

from gatepost.application import erasure, personal_data
from gatepost.application.personal_export import export_all
from gatepost.decision.context import CurrentSite, api_router, returns
from gatepost.decision.downloads import download
from gatepost.decision.fields import DecisionId, PlateText
from gatepost.domain.access import Permission
from gatepost.domain.personal_data import Holdings, Subject
from gatepost.web.auth import CurrentCaller

router = api_router("personal data", Permission.PERSONAL_DATA)


class Erasure(BaseModel, extra="forbid"):
    """How far an erasure goes."""

    everyday_too: bool = Field(
        False, strict=True, description="Also take it out of notes that seem to use it as an ordinary word."
    )


def _plate(plate: PlateText, site: CurrentSite) -> Subject:
    return personal_data.plate_subject(site, plate)


def _holder(holder_id: UUID, site: CurrentSite) -> Subject:
    return personal_data.holder_subject(site, holder_id)


def _add_routes(kind: str, path: str, find: Callable[..., Subject]) -> None:
    """Adds the three routes that a plate and a holder both have."""

    @router.get(f"{path}/records", name=f"held_about_{kind}")
    def held(subject: Annotated[Subject, Depends(find)], site: CurrentSite, caller: CurrentCaller) -> Holdings:
        """Says what is held, which is what an erasure would remove."""
        return personal_data.what_is_held(site, subject, caller.by)

    @router.get(f"{path}/export", name=f"export_{kind}", **returns("application/zip"))
    def export(subject: Annotated[Subject, Depends(find)], site: CurrentSite, caller: CurrentCaller) -> Response:
        """Exports all that is held, with the pictures."""
        return download(f"{kind}-records.zip", export_all(site, subject, caller.by), "application/zip")

    @router.post(f"{path}/erase", name=f"erase_{kind}")
    def erase(
        subject: Annotated[Subject, Depends(find)], site: CurrentSite, caller: CurrentCaller, how: Erasure | None = None
    ) -> Holdings:
        """Erases all that is held, a block included, and says what went. A holder's vehicles go too."""
        return erasure.erase(site, subject, caller.by, everyday_too=bool(how and how.everyday_too))


_add_routes("plate", "/plates/{plate}", _plate)
_add_routes("holder", "/holders/{holder_id}", _holder)


@router.delete("/plates/{plate}", status_code=204)
def delete_plate(plate: PlateText, site: CurrentSite, caller: CurrentCaller) -> None:
    """Erases all that is held about a plate, a block included, without saying what went."""
    erasure.erase_plate(site, plate, caller.by)


@router.post("/decisions/{decision_id}/erase")
def erase_passage(decision_id: DecisionId, site: CurrentSite, caller: CurrentCaller) -> Holdings:
    """Erases one passage with its pictures, such as one whose plate was not read."""
    return erasure.erase(site, personal_data.passage_subject(site, decision_id), caller.by)
