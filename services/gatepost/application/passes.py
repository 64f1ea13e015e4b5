"""Use cases for visitor passes."""

from datetime import datetime, time
from uuid import UUID, uuid4

from gatepost.application.registry import require_readable
from gatepost.application.site import Site
from gatepost.domain.access import Gates
from gatepost.domain.accounts import listed_gates
from gatepost.domain.plate_keys import match_key, plate_key
from gatepost.domain.plates import VisitorPass
from gatepost.domain.rules.site import Group
from gatepost.domain.spellings import may_spell, named_by, stored_as
from gatepost.platform.errors import Conflict, NotFound, UserError
from gatepost.storage import passes as store
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.registrations import registered_alike
from gatepost.storage.site_settings import get_setting


def issue_pass(
    site: Site,
    plate: str,
    *,
    holder: str | None,
    group: str | None,
    valid_from: datetime | None,
    valid_until: datetime | None,
    entries: int | None,
    by: str,
    gates: Gates = None,
) -> VisitorPass:
    """Issues a pass for these gates. By default it begins now and ends with the day on which it begins."""
    require_readable(plate)
    if gates is not None and not gates:
        raise Conflict("You have no gate, so this pass would admit nobody.")
    zone = site.settings.time_zone
    start = (valid_from or site.clock()).astimezone(zone)
    end = valid_until.astimezone(zone) if valid_until else datetime.combine(start.date(), time.max, zone)
    if end <= start:
        raise UserError("The pass ends before it begins.", field="valid_until")
    if end < site.clock():
        field = "valid_until" if valid_until else "valid_from"
        raise UserError(f"This pass would have ended already, on {end:%d %b %Y at %H:%M}.", field=field)
    issued = VisitorPass(
        id=uuid4(),
        plate=plate_key(plate),
        typed_plate=plate,
        holder=holder,
        group=group,
        valid_from=start,
        valid_until=end,
        entries_left=entries,
        gates=listed_gates(gates),
    )
    with site.transaction() as transaction:
        if group:
            get_setting(transaction, Group, group)
        _require_unblocked(site, transaction, plate)
        key = stored_as(plate, registered_alike(transaction, plate))
        store.add_pass(transaction, issued)
        audit(transaction, by, "pass.issued", key, f"{start:%F %R} to {end:%F %R}", plate=key)
    return issued


def _require_unblocked(site: Site, transaction: Transaction, plate: str) -> None:
    """A block outranks a pass, so such a pass would only mislead the guard and the visitor."""
    entries = site.context_loader.governing_entries(transaction, [match_key(plate)], site.clock())
    meant = named_by(plate, entries) or [each for each in entries if may_spell(plate, each)]
    if meant and all(entries[each].blocked for each in meant):
        raise Conflict(f"{plate} is blocked, so a pass would not let it in. An admin can unblock it.", field="plate")


def _holds_at(pass_gates: list[str] | None, gates: Gates) -> bool:
    return gates is None or pass_gates is None or not gates.isdisjoint(pass_gates)


def list_passes(site: Site, gates: Gates = None) -> list[VisitorPass]:
    """Returns the passes that have not ended, and that hold at any of these gates."""
    with site.transaction() as transaction:
        current = store.unexpired_passes(transaction, site.clock(), site.settings.time_zone)
    return [each for each in current if _holds_at(each.gates, gates)]


def withdraw_pass(site: Site, pass_id: UUID, by: str, gates: Gates = None) -> None:
    with site.transaction() as transaction:
        withdrawn = store.take_pass(transaction, pass_id, site.settings.time_zone)
        if withdrawn is None or not _holds_at(withdrawn.gates, gates):
            raise NotFound("There is no such pass.")
        audit(transaction, by, "pass.withdrawn", withdrawn.plate, plate=withdrawn.plate)
