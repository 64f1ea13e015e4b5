"""Routes for holders and the permits that are issued to them."""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field, StrictBool, StrictInt, StringConstraints

from gatepost.application import holders, issued_permits
from gatepost.decision.context import CurrentSite, api_router
from gatepost.decision.fields import MAX_PAGE_ROWS, Limit, PlateText, Text, Was
from gatepost.decision.permissions import needs
from gatepost.decision.registry_schemas import ListedHolder, ListedPermit, listed_holders, listed_permit
from gatepost.domain.access import Permission
from gatepost.domain.holders import HolderKind
from gatepost.web.auth import CurrentCaller

router = api_router("holders", Permission.CHANGE_REGISTRY)
READERS = needs(Permission.READ_REGISTRY)
Plates = Annotated[list[PlateText], Field(min_length=1, max_length=MAX_PAGE_ROWS)]


class HolderDetails(BaseModel, extra="forbid"):
    """A holder's details. A new holder needs a name."""

    name: Text | None = None
    kind: HolderKind | None = None
    reference: Text | None = None
    email: Text | None = None
    phone: Text | None = None
    note: Text | None = None


class HolderChange(HolderDetails):
    """The details to change. A blank clears its field."""

    was: Was = {}


class Terms(BaseModel, extra="forbid"):
    """When a permit is valid, and how many of its vehicles may be on site at once."""

    valid_from: Text | None = None
    valid_until: Text | None = None
    max_on_site: Annotated[StrictInt, Field(ge=1, le=MAX_PAGE_ROWS)] | None = None
    extend_registrations: StrictBool = False
    """Whether a registration that ends before the permit does is to end with it."""


class NewPermit(Terms):
    """A permit for some of a holder's vehicles."""

    design: Text | None = None
    serial: Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1)]
    plates: Plates


class PermitChange(Terms):
    """What to change of a permit. A vehicle that `plates` leaves out is taken off it."""

    plates: Plates | None = None
    withdrawn: StrictBool = False
    was: Was = {}


@router.get("/holders", dependencies=READERS)
def list_holders(
    site: CurrentSite, search: Text = "", after: UUID | None = None, limit: Limit = 100
) -> list[ListedHolder]:
    """Lists holders in order of name. `after` takes the last id of the previous page."""
    return listed_holders(site, holders.search_holders(site, search, after, limit))


@router.post("/holders", status_code=201)
def add_holder(details: HolderDetails, caller: CurrentCaller, site: CurrentSite) -> ListedHolder:
    return listed_holders(site, [holders.add_holder(site, dict(details), caller.by)])[0]


@router.get("/holders/{holder_id}", dependencies=READERS)
def get_holder(holder_id: UUID, site: CurrentSite) -> ListedHolder:
    return listed_holders(site, [holders.get_holder(site, holder_id)])[0]


@router.patch("/holders/{holder_id}")
def change_holder(holder_id: UUID, change: HolderChange, caller: CurrentCaller, site: CurrentSite) -> ListedHolder:
    details = change.model_dump(exclude_unset=True, exclude={"was"})
    saved, warnings = holders.change_holder(site, holder_id, details, caller.by, change.was)
    return listed_holders(site, [saved], warnings)[0]


@router.delete("/holders/{holder_id}", status_code=204)
def remove_holder(holder_id: UUID, caller: CurrentCaller, site: CurrentSite) -> None:
    """Deletes a holder who has no vehicles."""
    holders.remove_holder(site, holder_id, caller.by)


@router.get("/holders/{holder_id}/permits", dependencies=READERS)
def list_issued_permits(holder_id: UUID, site: CurrentSite) -> list[ListedPermit]:
    vehicles = holders.get_holder(site, holder_id).vehicles
    return [listed_permit(each) for each in issued_permits.list_permits(site, vehicles)]


@router.post("/holders/{holder_id}/permits", status_code=201)
def issue_permit(holder_id: UUID, new: NewPermit, caller: CurrentCaller, site: CurrentSite) -> ListedPermit:
    terms, extend = new.model_dump(exclude={"plates", "extend_registrations"}), new.extend_registrations
    return listed_permit(*issued_permits.issue_permit(site, holder_id, new.plates, terms, caller.by, extend=extend))


@router.get("/issued-permits/{permit_id}", dependencies=READERS)
def get_issued_permit(permit_id: Text, site: CurrentSite) -> ListedPermit:
    return listed_permit(issued_permits.get_permit(site, permit_id))


@router.patch("/issued-permits/{permit_id}")
def change_issued_permit(
    permit_id: Text, change: PermitChange, caller: CurrentCaller, site: CurrentSite
) -> ListedPermit:
    terms = change.model_dump(exclude_unset=True, exclude={"extend_registrations", "was"})
    extend = change.extend_registrations
    return listed_permit(*issued_permits.change_permit(site, permit_id, terms, caller.by, change.was, extend=extend))


@router.delete("/issued-permits/{permit_id}", status_code=204)
def delete_issued_permit(permit_id: Text, caller: CurrentCaller, site: CurrentSite) -> None:
    """Deletes a permit that was entered by mistake. To keep its vehicles out, withdraw it instead."""
    issued_permits.delete_permit(site, permit_id, caller.by)
