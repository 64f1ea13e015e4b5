"""The query parameters that filter the audit trail."""

from datetime import time
from typing import Literal

from pydantic import Field

from gatepost.application.audit import list_entries
from gatepost.application.site import Site
from gatepost.decision.fields import MAX_PAGE_ROWS, Filter, MomentText, PlateText, Text, moment
from gatepost.domain.audit import MAX_AUDIT_ID, AuditEntry, AuditSearch


class AuditQuery(Filter):
    """The filters of the trail, with the size and the start of one page."""

    actor: Text | None = None
    via: Literal["person", "key"] | None = Field(None, description="Whether a key acted. A command counts as a person.")
    action: Text | None = Field(None, description="An action, such as gate.opened, or its first word.")
    plate: PlateText | None = None
    subject: Text | None = Field(None, description="A part of the subject, such as a gate's name.")
    since: MomentText | None = None
    until: MomentText | None = None
    before: int = Field(MAX_AUDIT_ID, ge=0, le=MAX_AUDIT_ID, description="The last id of the previous page.")
    limit: int = Field(100, ge=1, le=MAX_PAGE_ROWS)


def find_entries(site: Site, query: AuditQuery) -> list[AuditEntry]:
    zone = site.settings.time_zone
    since = moment(query.since, zone) if query.since else None
    until = moment(query.until, zone, time.max) if query.until else None
    search = AuditSearch(**query.model_dump() | {"since": since, "until": until})
    return list_entries(site, search, query.before, query.limit)
