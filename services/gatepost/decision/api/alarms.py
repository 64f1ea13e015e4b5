"""Routes for alarms, and for testing a notification channel."""

from uuid import UUID

from gatepost.application import alarms, channels
from gatepost.decision.context import CurrentSite, api_router
from gatepost.decision.fields import Limit
from gatepost.decision.permissions import ADMINS, needs
from gatepost.decision.schemas import Attempt
from gatepost.domain.access import Permission
from gatepost.domain.alarms import Alarm
from gatepost.domain.rules.site import Name
from gatepost.web.auth import CurrentCaller

router = api_router("alarms", Permission.READ_ALARMS)


@router.get("/alarms")
def open_alarms(caller: CurrentCaller, site: CurrentSite) -> list[Alarm]:
    """Lists the alarms that are open, gravest first."""
    return alarms.list_open_alarms(site, caller.gates)


@router.get("/alarms/history")
def alarm_history(
    caller: CurrentCaller, site: CurrentSite, before: UUID | None = None, limit: Limit = 100
) -> list[Alarm]:
    """Lists open and cleared alarms, newest first. `before` takes the last id of the previous page."""
    return alarms.list_alarm_history(site, before, limit, caller.gates)


@router.post("/alarms/{alarm}/acknowledge", dependencies=needs(Permission.ACKNOWLEDGE_ALARMS))
def acknowledge_alarm(alarm: UUID, caller: CurrentCaller, site: CurrentSite) -> Alarm:
    """Stops the alarm's sound in every console. It stays open until its cause is gone."""
    return alarms.acknowledge_alarm(site, alarm, caller.by, caller.gates)


@router.post("/channels/{name}/test", dependencies=ADMINS)
def test_channel(name: Name, site: CurrentSite) -> Attempt:
    """Sends one notification, and says how it went."""
    failure = channels.send_test_notification(site, name)
    return Attempt(worked=not failure, message=failure or "The service took it.")
