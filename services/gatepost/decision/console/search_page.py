"""The page for searching decisions. It reads its own query, so that it can show what is wrong beside each field."""

from datetime import datetime
from http import HTTPStatus
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from gatepost.application.site_settings import list_settings
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.query import DecisionFilter, DecisionQuery, find_page
from gatepost.domain.access import Permission
from gatepost.domain.rules.site import Gate
from gatepost.platform.errors import UserError
from gatepost.platform.validation import invalid_fields
from gatepost.vision.labels import VEHICLE_TREE
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.READ_DECISIONS)


def _parse(typed: dict[str, str], zone: ZoneInfo) -> DecisionQuery:
    try:
        query = DecisionQuery.model_validate(typed)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
    since, until = query.period(zone)
    if since and until and until < since:
        raise UserError("This is before the time in From.", field="until")
    return query


def _period_for_form(query: DecisionQuery, zone: ZoneInfo) -> dict[str, str]:
    """A browser's field drops a time that has an offset, or a day that has no time."""
    period: dict[str, datetime | None] = dict(zip(("since", "until"), query.period(zone), strict=True))
    return {name: f"{each.astimezone(zone):%Y-%m-%dT%H:%M}" for name, each in period.items() if each}


@router.get("/decisions")
def search_page(render: Render, request: Request, caller: CurrentCaller, site: CurrentSite) -> Response:
    """With `export`, it sends the browser on to the CSV file of the same search."""
    typed = {name: value.strip() for name, value in request.query_params.items() if value.strip()}
    exporting, zone = typed.pop("export", None), site.settings.time_zone
    filters = {name: value for name, value in typed.items() if name in DecisionFilter.model_fields}
    form = {"filters": filters, "gates": caller.own(list_settings(site, Gate)), "types": VEHICLE_TREE}
    try:
        query = _parse(typed, zone)
    except UserError as error:
        status = HTTPStatus.UNPROCESSABLE_ENTITY
        return render("search", status, **form, values=filters, errors=dict(error.errors), page=None)
    if exporting:
        return RedirectResponse(f"/v1/decisions.csv?{urlencode(filters)}", HTTPStatus.SEE_OTHER)
    values = filters | _period_for_form(query, zone)
    return render("search", **form, values=values, errors={}, page=find_page(site, query, caller))
