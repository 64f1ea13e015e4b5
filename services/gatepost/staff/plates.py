"""Visitor passes, the block list, and who is on site."""

from datetime import time
from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import delete
from sqlmodel import col, select

from gatepost.access import Role
from gatepost.decision.rules.site import Group, Name
from gatepost.decision.service import DecisionService
from gatepost.decision.store.audit import audit
from gatepost.decision.store.site_settings import get_setting
from gatepost.decision.store.tables import BlockRow, PassRow, PresenceRow
from gatepost.errors import NotFound, UserError
from gatepost.staff.fields import Note, PlateText, Text
from gatepost.staff.query import MomentText, moment
from gatepost.web.auth import Calling, only
from gatepost.web.bodies import JsonRoute


class NewPass(BaseModel, extra="forbid"):
    plate: PlateText
    holder: Text | None = None
    group: Name | None = None
    valid_from: MomentText | None = None
    valid_until: MomentText | None = None
    entries: int | None = Field(1, ge=1, le=10_000)


def plate_routes(service: DecisionService) -> APIRouter:
    router, transaction, zone = (
        APIRouter(route_class=JsonRoute),
        service.database.transaction,
        service.settings.time_zone,
    )

    @router.post("/passes", status_code=201)
    def issue_pass(new: NewPass, caller: Calling) -> PassRow:
        """By default, one entry from now until the end of that day."""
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
        with transaction() as session:
            if new.group:
                get_setting(session, Group, new.group)
            session.add(row)
            audit(session, caller.name, "pass.issued", new.plate, f"{start:%F %R} to {end:%F %R}")
        return row

    @router.get("/passes")
    def passes_not_yet_over() -> list[PassRow]:
        now = service.clock().astimezone(zone).replace(tzinfo=None)
        with transaction() as session:
            return list(session.exec(select(PassRow).where(PassRow.valid_until >= now).order_by("valid_from")))

    @router.delete("/passes/{pass_id}", status_code=204)
    def withdraw_pass(pass_id: UUID, caller: Calling) -> None:
        with transaction() as session:
            if (row := session.get(PassRow, pass_id)) is None:
                raise NotFound("There is no such pass.")
            session.delete(row)
            audit(session, caller.name, "pass.withdrawn", row.plate)

    @router.get("/block-list")
    def block_list() -> list[BlockRow]:
        with transaction() as session:
            return list(session.exec(select(BlockRow).order_by("plate")))

    @router.put("/block-list/{plate}", status_code=204, dependencies=[only(Role.ADMIN)])
    def block(plate: PlateText, caller: Calling, body: Note | None = None) -> None:
        with transaction() as session:
            row = session.merge(BlockRow(plate=plate, note=body.note if body else ""))
            audit(session, caller.name, "plate.blocked", plate, row.note)

    @router.delete("/block-list/{plate}", status_code=204, dependencies=[only(Role.ADMIN)])
    def unblock(plate: PlateText, caller: Calling) -> None:
        with transaction() as session:
            if not session.exec(delete(BlockRow).where(col(BlockRow.plate) == plate)).rowcount:
                raise NotFound("This plate is not on the block list.")
            audit(session, caller.name, "plate.unblocked", plate)

    @router.get("/on-site")
    def on_site() -> list[PresenceRow]:
        with transaction() as session:
            return list(session.exec(select(PresenceRow).order_by("since")))

    @router.delete("/on-site/{plate}", status_code=204)
    def mark_as_gone(plate: PlateText, caller: Calling) -> None:
        """For a vehicle whose exit no camera saw."""
        with transaction() as session:
            if not session.exec(delete(PresenceRow).where(col(PresenceRow.plate) == plate)).rowcount:
                raise NotFound("This plate is not on site.")
            audit(session, caller.name, "plate.marked_gone", plate)

    return router
