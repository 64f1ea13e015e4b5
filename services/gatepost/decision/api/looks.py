"""Routes for what staff say of a vehicle's looks and its permit."""

from pydantic import BaseModel, Field

from gatepost.application import looks, vouching
from gatepost.application.looks import Comparison, TwoBodies
from gatepost.decision.context import CurrentSite, api_router
from gatepost.decision.fields import DecisionId, PlateText
from gatepost.decision.permissions import needs
from gatepost.domain.access import Permission
from gatepost.domain.rules.site import Name
from gatepost.web.auth import CurrentCaller

router = api_router("looks")


class Word(BaseModel, extra="forbid"):
    """A guard's word that the registered permit is on the windshield."""

    sticker: int | None = Field(None, ge=0)
    """Its place in the decision's `stickers`. Without it, all of them must be in their places another time."""


@router.get("/decisions/{decision_id}/earlier-passages", dependencies=needs(Permission.READ_DECISIONS))
def earlier_passages(decision_id: DecisionId, site: CurrentSite, caller: CurrentCaller) -> Comparison:
    """Lists the last passages of the vehicle that is known under this decision's plate."""
    return looks.compare(site, decision_id, caller.gates)


@router.put("/decisions/{decision_id}/same-vehicle", status_code=204, dependencies=needs(Permission.ANSWER_DECISIONS))
def confirm_vehicle(decision_id: DecisionId, caller: CurrentCaller, site: CurrentSite) -> None:
    """Says that this is the plate's own vehicle, so that it passes looking like this from now on. It opens nothing."""
    looks.confirm_vehicle(site, decision_id, False, caller.by)


@router.put("/decisions/{decision_id}/new-vehicle", status_code=204)
def replace_vehicle(decision_id: DecisionId, caller: CurrentCaller, site: CurrentSite) -> None:
    """Says that this is the plate's own vehicle, and that the one that was known until now is not."""
    looks.confirm_vehicle(site, decision_id, True, caller.by)


@router.put("/decisions/{decision_id}/permit", status_code=204, dependencies=needs(Permission.ANSWER_DECISIONS))
def vouch_for_permit(
    decision_id: DecisionId, caller: CurrentCaller, site: CurrentSite, word: Word | None = None
) -> None:
    """Says that the permit is there, which counts for 30 days in frames without colour. It opens nothing."""
    vouching.vouch_for_permit(site, decision_id, word.sticker if word else None, caller.by)


@router.delete("/decisions/{decision_id}/permit", status_code=204, dependencies=needs(Permission.ANSWER_DECISIONS))
def withdraw_word(decision_id: DecisionId, caller: CurrentCaller, site: CurrentSite) -> None:
    """Stops this passage from counting as a verification of the permit."""
    vouching.withdraw_word(site, decision_id, caller.by)


@router.get("/two-bodies")
def plates_on_two_bodies(site: CurrentSite) -> list[TwoBodies]:
    return looks.list_two_bodies(site)


@router.delete("/two-bodies/{plate}", status_code=204)
def dismiss_other_bodies(plate: PlateText, caller: CurrentCaller, site: CurrentSite) -> None:
    """Takes a plate off the list. The other vehicle is held again if it returns."""
    looks.dismiss_other_bodies(site, plate, caller.by)


@router.delete("/cameras/{name}/appearances", status_code=204)
def forget_cameras_appearances(name: Name, caller: CurrentCaller, site: CurrentSite) -> None:
    """Forgets how all vehicles looked to a camera that has been moved far."""
    looks.forget_cameras_appearances(site, name, caller.by)
