"""Use cases for visitor passes."""

from datetime import datetime, time
from uuid import UUID, uuid4

from gatepost.application.registry import require_readable
from gatepost.application.site import Site
from gatepost.domain.plate_keys import plate_key
from gatepost.domain.plates import VisitorPass
from gatepost.domain.rules.site import Group
from gatepost.domain.spellings import stored_as
from gatepost.platform.errors import NotFound, UserError
from gatepost.storage import passes as store
from gatepost.storage.audit import audit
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
) -> VisitorPass:
    """Issues a pass. By default it begins now and ends with the day on which it begins."""
    require_readable(plate)
    zone = site.settings.time_zone
    start = (valid_from or site.clock()).astimezone(zone)
    end = valid_until.astimezone(zone) if valid_until else datetime.combine(start.date(), time.max, zone)
    if end <= start:
        raise UserError("The pass ends before it begins.")
    issued = VisitorPass(
        id=uuid4(),
        plate=plate_key(plate),
        typed_plate=plate,
        holder=holder,
        group=group,
        valid_from=start,
        valid_until=end,
        entries_left=entries,
    )
    with site.transaction() as transaction:
        if group:
            get_setting(transaction, Group, group)
        key = stored_as(plate, registered_alike(transaction, plate))
        store.add_pass(transaction, issued)
        audit(transaction, by, "pass.issued", key, f"{start:%F %R} to {end:%F %R}", plate=key)
    return issued


def list_passes(site: Site) -> list[VisitorPass]:
    """Returns the passes that have not ended."""
    with site.transaction() as transaction:
        return store.unexpired_passes(transaction, site.clock(), site.settings.time_zone)


def withdraw_pass(site: Site, pass_id: UUID, by: str) -> None:
    with site.transaction() as transaction:
        if (plate := store.delete_pass(transaction, pass_id)) is None:
            raise NotFound("There is no such pass.")
        audit(transaction, by, "pass.withdrawn", plate, plate=plate)
