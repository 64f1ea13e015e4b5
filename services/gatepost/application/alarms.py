"""Use cases for alarms, and the steps that raise and clear them."""

import logging
from datetime import datetime, timedelta
from uuid import UUID

from gatepost.application.announcements import announce, notify
from gatepost.application.site import Site
from gatepost.domain.access import Gates
from gatepost.domain.alarms import Alarm, AlarmKind, Fault
from gatepost.domain.rules.site import AlarmEvent
from gatepost.platform.errors import NotFound
from gatepost.storage import alarms as store
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction

log = logging.getLogger(__name__)
SETTLES_AFTER = timedelta(minutes=5)
"""How long a fault must stay away before its return is a new alarm. Chosen by judgement."""


def _tell(transaction: Transaction, event: AlarmEvent, alarm: Alarm | None, now: datetime) -> None:
    if alarm:
        log.warning("%s: %s", "Alarm" if event == "alarm.raised" else "Cleared", alarm.title)
        announce(transaction, event, alarm, now)
        notify(transaction, event, alarm, now)


def raise_alarm(transaction: Transaction, kind: AlarmKind, fault: Fault, now: datetime) -> None:
    """Opens an alarm and sends it out, unless it is open already. Call it as often as the fault is seen."""
    last = store.latest_alarm(transaction, kind, fault.subject)
    if last is None or (last.cleared and now - last.cleared > SETTLES_AFTER):
        opened = store.add_alarm(transaction, kind, fault, now)
    else:
        opened = last.id if last.cleared and store.reopen_alarm(transaction, last.id) else None
        if fault != last.fault:
            store.restate_alarm(transaction, last.id, fault)
    if opened:
        _tell(transaction, "alarm.raised", store.claim_raising(transaction, opened), now)


def clear_alarm(transaction: Transaction, kind: AlarmKind, subject: str, now: datetime) -> None:
    """Clears an alarm, if it is open. Of one that comes and goes, the news waits for `announce_settled`."""
    last = store.latest_alarm(transaction, kind, subject)
    if last and not last.cleared and store.close_alarm(transaction, last.id, now) and last.times == 1:
        _tell(transaction, "alarm.cleared", store.claim_clearing(transaction, last.id), now)


def announce_settled(transaction: Transaction, now: datetime) -> None:
    """Sends out the clearing of the alarms that came back, once they have stayed away."""
    for alarm in store.cleared_untold(transaction, now - SETTLES_AFTER):
        _tell(transaction, "alarm.cleared", store.claim_clearing(transaction, alarm.id), now)


def list_open_alarms(site: Site, gates: Gates = None) -> list[Alarm]:
    """Returns the open alarms, gravest first. With `gates`, they are those of these gates and of the whole site."""
    with site.transaction() as transaction:
        return store.open_alarms(transaction, gates)


def _get(transaction: Transaction, alarm: UUID, gates: Gates) -> Alarm:
    if (found := store.find_alarm(transaction, alarm, gates)) is None:
        raise NotFound("There is no such alarm.")
    return found


def list_alarm_history(site: Site, before: UUID | None, limit: int, gates: Gates = None) -> list[Alarm]:
    """Returns open and cleared alarms, newest first, from the one that was raised before `before`."""
    with site.transaction() as transaction:
        return store.alarms_before(transaction, _get(transaction, before, gates) if before else None, limit, gates)


def acknowledge_alarm(site: Site, alarm: UUID, by: str, gates: Gates = None) -> Alarm:
    """Stops an alarm's sound in every console. It stays on show until it clears."""
    with site.transaction() as transaction:
        _get(transaction, alarm, gates)
        if silenced := store.acknowledge(transaction, alarm, by, site.clock()):
            audit(transaction, by, "alarm.acknowledged", str(alarm), silenced.title)
        return _get(transaction, alarm, gates)
