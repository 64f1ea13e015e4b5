"""The pages for alarms and for the channels that tell people of them."""

from uuid import UUID

from fastapi import Response

from gatepost.application.alarms import list_alarm_history
from gatepost.application.channels import service_of
from gatepost.application.site_settings import list_settings
from gatepost.decision.console.rendering import Render, page_router
from gatepost.decision.context import CurrentSite
from gatepost.decision.permissions import ADMINS
from gatepost.domain.access import Permission
from gatepost.domain.rules.site import Channel, Gate
from gatepost.platform.errors import UserError
from gatepost.web.auth import CurrentCaller

router = page_router(Permission.READ_ALARMS)
PAGE_ROWS = 50
"""How many alarms one page of the history lists. Chosen by judgement."""


@router.get("/alarms")
def alarms_page(render: Render, caller: CurrentCaller, site: CurrentSite, before: UUID | None = None) -> Response:
    found = list_alarm_history(site, before, PAGE_ROWS + 1, caller.gates)
    return render("alarms", history=found[:PAGE_ROWS], more=len(found) > PAGE_ROWS)


@router.get("/alarms/banner")
def alarm_banner(render: Render) -> Response:
    """Renders the banner that every page has, for the page to bring it up to date."""
    return render("alarm_banner")


def _service(channel: Channel) -> str:
    """A newer Apprise may refuse a stored URL, and this page is where it is replaced."""
    try:
        return service_of(channel)
    except UserError:
        return "Needs a new URL"


@router.get("/channels", dependencies=ADMINS)
def channels_page(render: Render, site: CurrentSite) -> Response:
    channels = list_settings(site, Channel)
    return render(
        "channels",
        channels=channels,
        services={name: _service(each) for name, each in channels.items()},
        new=Channel.model_construct(),
        gates=list_settings(site, Gate),
        has_links=bool(site.settings.console_address),
    )
