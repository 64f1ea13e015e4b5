"""Routes for visitor passes, the block list, who is on site, and erasing a plate."""

from datetime import time
from uuid import UUID

from pydantic import BaseModel, Field

from gatepost.application import blocks, erasure, passes, presence
from gatepost.decision.context import CurrentSite, api_router
from gatepost.decision.fields import MomentText, Note, PlateText, Text, moment
from gatepost.decision.permissions import needs
from gatepost.domain.access import Permission
from gatepost.domain.plates import Block, Presence, VisitorPass
from gatepost.domain.rules.site import Name
from gatepost.web.auth import CurrentCaller

router = api_router("plates")
MAX_ENTRIES = 10_000
"""The most entries that a pass with a limit can have. Chosen by judgement."""


class NewPass(BaseModel, extra="forbid"):
    """A request for a visitor pass."""

    plate: PlateText
    holder: Text | None = None
    group: Name | None = None
    valid_from: MomentText | None = None
    valid_until: MomentText | None = None
    entries: int | None = Field(1, ge=1, le=MAX_ENTRIES, strict=True)


@router.post("/passes", status_code=201, dependencies=needs(Permission.ISSUE_PASSES))
def issue_pass(site: CurrentSite, new: NewPass, caller: CurrentCaller) -> VisitorPass:
    """Issues a visitor pass. By default it is for one entry, from now until the end of that day."""
    zone = site.settings.time_zone
    return passes.issue_pass(
        site,
        new.plate,
        holder=new.holder,
        group=new.group,
        valid_from=moment(new.valid_from, zone) if new.valid_from else None,
        valid_until=moment(new.valid_until, zone, time.max) if new.valid_until else None,
        entries=new.entries,
        by=caller.by,
        gates=caller.gates,
    )


@router.get("/passes", dependencies=needs(Permission.READ_REGISTRY, Permission.ISSUE_PASSES))
def passes_not_yet_over(site: CurrentSite, caller: CurrentCaller) -> list[VisitorPass]:
    return passes.list_passes(site, caller.gates)


@router.delete("/passes/{pass_id}", status_code=204, dependencies=needs(Permission.ISSUE_PASSES))
def withdraw_pass(site: CurrentSite, pass_id: UUID, caller: CurrentCaller) -> None:
    passes.withdraw_pass(site, pass_id, caller.by, caller.gates)


@router.get("/block-list", dependencies=needs(Permission.READ_REGISTRY))
def block_list(site: CurrentSite) -> list[Block]:
    return blocks.list_blocks(site)


@router.put("/block-list/{plate}", status_code=204, dependencies=needs(Permission.CHANGE_REGISTRY))
def block(site: CurrentSite, plate: PlateText, caller: CurrentCaller, body: Note | None = None) -> None:
    blocks.block_plate(site, plate, body.note if body else "", caller.by)


@router.delete("/block-list/{plate}", status_code=204, dependencies=needs(Permission.CHANGE_REGISTRY))
def unblock(site: CurrentSite, plate: PlateText, caller: CurrentCaller) -> None:
    blocks.unblock_plate(site, plate, caller.by)


@router.get("/on-site", dependencies=needs(Permission.READ_DECISIONS))
def on_site(site: CurrentSite, caller: CurrentCaller) -> list[Presence]:
    return presence.list_on_site(site, caller.gates)


@router.delete("/on-site/{plate}", status_code=204, dependencies=needs(Permission.ANSWER_DECISIONS))
def mark_as_gone(site: CurrentSite, plate: PlateText, caller: CurrentCaller) -> None:
    """Takes a vehicle whose exit no camera saw off the list."""
    presence.mark_as_gone(site, plate, caller.by, caller.gates)


@router.delete("/plates/{plate}/appearance", status_code=204)
def forget_appearance(site: CurrentSite, plate: PlateText, caller: CurrentCaller) -> None:
    """Forgets how a plate's vehicle looked, so that a respray or a change of car does not count against it."""
    erasure.forget_appearance(site, plate, caller.by)
