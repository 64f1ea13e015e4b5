"""Visitor passes, the block list, who is on site, and erasing a plate."""

from datetime import datetime, time
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field
from sqlalchemy import delete
from sqlmodel import col, select

from gatepost.application.erasure import erase_plate
from gatepost.decision.context import ADMINS, Service, Store, api_router
from gatepost.decision.fields import MomentText, Note, PlateText, Text, moment
from gatepost.domain.rules.site import Group, Name
from gatepost.platform.errors import NotFound, UserError
from gatepost.storage.appearances import forget_appearances
from gatepost.storage.audit import audit
from gatepost.storage.site_settings import get_setting
from gatepost.storage.tables import BlockRow, PassRow, PresenceRow
from gatepost.web.auth import CurrentCaller

router = api_router("plates")


class NewPass(BaseModel, extra="forbid"):
    plate: PlateText
    holder: Text | None = None
    group: Name | None = None
    valid_from: MomentText | None = None
    valid_until: MomentText | None = None
    entries: int | None = Field(1, ge=1, le=10_000, strict=True)


class VisitorPass(BaseModel):
    id: UUID
    plate: str
    holder: str | None
    group: str | None
    valid_from: datetime
    valid_until: datetime
    entries_left: int | None

    @classmethod
    def of(cls, row: PassRow, zone: ZoneInfo) -> "VisitorPass":
        window = {name: getattr(row, name).replace(tzinfo=zone) for name in ("valid_from", "valid_until")}
        return cls(**row.model_dump() | window)


@router.post("/passes", status_code=201)
def issue_pass(session: Store, service: Service, new: NewPass, caller: CurrentCaller) -> VisitorPass:
    """By default, one entry from now until the end of that day."""
    zone = service.settings.time_zone
    start = moment(new.valid_from, zone).astimezone(zone) if new.valid_from else service.clock().astimezone(zone)
    end = moment(new.valid_until or start.date().isoformat(), zone, time.max).astimezone(zone)
    if end <= start:
        raise UserError("The pass ends before it begins.")
    row = PassRow(
        plate=new.plate,
        holder=new.holder,
        group=new.group,
        entries_left=new.entries,
        valid_from=start.replace(tzinfo=None),
        valid_until=end.replace(tzinfo=None),
    )
    if new.group:
        get_setting(session, Group, new.group)
    session.add(row)
    audit(session, caller.name, "pass.issued", new.plate, f"{start:%F %R} to {end:%F %R}")
    return VisitorPass.of(row, zone)


@router.get("/passes")
def passes_not_yet_over(session: Store, service: Service) -> list[VisitorPass]:
    now = service.context_loader.wall_clock(service.clock())
    rows = session.exec(select(PassRow).where(PassRow.valid_until >= now).order_by("valid_from"))
    return [VisitorPass.of(row, service.settings.time_zone) for row in rows]


@router.delete("/passes/{pass_id}", status_code=204)
def withdraw_pass(session: Store, pass_id: UUID, caller: CurrentCaller) -> None:
    if (row := session.get(PassRow, pass_id)) is None:
        raise NotFound("There is no such pass.")
    session.delete(row)
    audit(session, caller.name, "pass.withdrawn", row.plate)


@router.get("/block-list")
def block_list(session: Store) -> list[BlockRow]:
    return list(session.exec(select(BlockRow).order_by("plate")))


@router.put("/block-list/{plate}", status_code=204, dependencies=ADMINS)
def block(session: Store, plate: PlateText, caller: CurrentCaller, body: Note | None = None) -> None:
    row = session.merge(BlockRow(plate=plate, note=body.note if body else ""))
    audit(session, caller.name, "plate.blocked", plate, row.note)


@router.delete("/block-list/{plate}", status_code=204, dependencies=ADMINS)
def unblock(session: Store, plate: PlateText, caller: CurrentCaller) -> None:
    if not session.exec(delete(BlockRow).where(col(BlockRow.plate) == plate)).rowcount:
        raise NotFound("This plate is not on the block list.")
    audit(session, caller.name, "plate.unblocked", plate)


@router.get("/on-site")
def on_site(session: Store) -> list[PresenceRow]:
    return list(session.exec(select(PresenceRow).order_by("since")))


@router.delete("/on-site/{plate}", status_code=204)
def mark_as_gone(session: Store, plate: PlateText, caller: CurrentCaller) -> None:
    """For a vehicle whose exit no camera saw."""
    if not session.exec(delete(PresenceRow).where(col(PresenceRow.plate) == plate)).rowcount:
        raise NotFound("This plate is not on site.")
    audit(session, caller.name, "plate.marked_gone", plate)


@router.delete("/plates/{plate}/appearance", status_code=204, dependencies=ADMINS)
def forget_appearance(session: Store, plate: PlateText, caller: CurrentCaller) -> None:
    """After a respray or a change of car: the plate's earlier passages no longer count against its vehicle."""
    forget_appearances(session, plate)
    audit(session, caller.name, "plate.appearance_forgotten", plate)


@router.delete("/plates/{plate}", status_code=204, dependencies=ADMINS)
def erase(plate: PlateText, caller: CurrentCaller, service: Service) -> None:
    """Erases all that is held about a plate, a block included."""
    erase_plate(service, plate, caller.name)
