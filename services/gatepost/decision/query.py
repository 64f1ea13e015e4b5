"""The query parameters of a search for decisions, and the pages that it returns."""

import re
from datetime import UTC, datetime, time, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from gatepost.application.audit import audit_search
from gatepost.application.decisions import search_decisions
from gatepost.application.site import Site
from gatepost.decision.fields import MAX_PAGE_ROWS, Filter, MomentText, PlateText, Text, moment
from gatepost.domain.access import Caller, Gates
from gatepost.domain.decision import Decision
from gatepost.domain.reasons import Reason
from gatepost.domain.rules.site import Name
from gatepost.domain.search import Position, Search
from gatepost.domain.verdict import Outcome

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)
_MINUTE_ON_THE_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


def _end_of(text: str, zone: ZoneInfo) -> datetime:
    """A day or a minute on the site's clock counts to its end. A time with seconds or an offset is an instant."""
    end = moment(text, zone, time.max)
    return end.replace(second=59, microsecond=999_999) if _MINUTE_ON_THE_CLOCK.fullmatch(text) else end


class DecisionFilter(Filter):
    """The filters of a search, as a request gives them."""

    plate: PlateText | None = None
    plate_part: PlateText | None = None
    holder: Text | None = None
    outcome: Outcome | None = None
    reason: Reason | None = None
    gate: Name | None = None
    camera: Name | None = None
    make: Text | None = None
    model: Text | None = None
    vehicle_type: Text | None = None
    since: MomentText | None = None
    until: MomentText | None = None

    def period(self, zone: ZoneInfo) -> tuple[datetime | None, datetime | None]:
        """Returns the first and the last instant that match."""
        return moment(self.since, zone) if self.since else None, _end_of(self.until, zone) if self.until else None

    def search(self, zone: ZoneInfo, gates: Gates) -> Search:
        since, until = self.period(zone)
        return Search(**self.model_dump() | {"since": since, "until": until, "gates": gates})


class DecisionQuery(DecisionFilter):
    """The filters of a search, with the size and the cursor of one page."""

    limit: int = Field(50, ge=1, le=MAX_PAGE_ROWS)
    cursor: str | None = Field(None, pattern=r"^([0-9]{1,17}-[0-9a-f]{32})?$")


def _cursor_after(decision: Decision) -> str:
    return f"{(decision.time - _EPOCH) // _MICROSECOND}-{UUID(decision.id).hex}"


def _position_of(cursor: str) -> Position:
    microseconds, decision_id = cursor.split("-")
    return _EPOCH + int(microseconds) * _MICROSECOND, UUID(decision_id)


class Page(BaseModel):
    """One page of decisions, with the cursor of the next page if there is one."""

    items: list[Decision]
    next: str | None


def find_page(site: Site, query: DecisionQuery, caller: Caller) -> Page:
    """Runs and audits a search, and returns the page that its cursor points to."""
    before = _position_of(query.cursor) if query.cursor else None
    search = query.search(site.settings.time_zone, caller.gates)
    audit_search(site, search, caller.by)
    found = search_decisions(site, search, query.limit + 1, before)
    items = found[: query.limit]
    return Page(items=items, next=_cursor_after(items[-1]) if len(found) > query.limit else None)
