"""Use cases for notifications, which reach people. Each is sent at least once, unless it goes stale first.

Apprise takes a while to load, so it is imported only once a site has a channel.
"""

import logging
from dataclasses import replace
from datetime import datetime, timedelta
from typing import get_args

from gatepost.application.alarms import clear_alarm, raise_alarm
from gatepost.application.announcements import referred_to
from gatepost.application.site import Site
from gatepost.domain.alarms import AlarmKind, Fault
from gatepost.domain.notices import Notice, Wording, together
from gatepost.domain.outbox import LEASE, Delivery, Receiver
from gatepost.domain.rules.site import Channel, ChannelEvent
from gatepost.domain.verdict import Outcome
from gatepost.platform import metrics
from gatepost.storage import outbox
from gatepost.storage.alarms import find_alarm
from gatepost.storage.database import BATCH_ROWS, Transaction
from gatepost.storage.decisions import find_record
from gatepost.storage.pictures import find_picture
from gatepost.storage.site_settings import find_setting, get_setting

log = logging.getLogger(__name__)
RETRY_AFTER = [timedelta(seconds=each) for each in (5, 15, 30, 60, 120)]
"""The wait after each failed attempt. The last is repeated until the news is stale. Chosen by judgement."""
STALE_AFTER: dict[ChannelEvent, timedelta] = {
    "alarm.raised": timedelta(days=1),
    "alarm.cleared": timedelta(days=1),
    "alert.raised": timedelta(hours=1),
    "review.waiting": timedelta(minutes=5),
}
"""How long each kind of news is worth sending. Chosen by judgement."""
BURST = 10
"""How many notifications a channel that has been quiet gets without a pause. Chosen by judgement."""
PACE = timedelta(minutes=1)
"""How often it gets one after those. What happens in between is sent together. Chosen by judgement."""


def _wording(site: Site) -> Wording:
    return Wording(site.settings.time_zone, site.settings.console_address)


def _send(name: str, channel: Channel, notice: Notice) -> str | None:
    from gatepost.outputs.channels import send

    failure = send(channel.url, notice)
    metrics.NOTIFICATIONS.labels(name, "failed" if failure else "sent").inc()
    return failure


def service_of(channel: Channel) -> str:
    """Returns the name of a channel's service, and raises `UserError` if its URL cannot be used."""
    from gatepost.outputs.channels import service_name

    return service_name(channel.url)


def send_test_notification(site: Site, name: str) -> str | None:
    """Sends one notification at once, and returns what went wrong, if anything. One that arrives clears the alarm."""
    with site.transaction() as transaction:
        channel = get_setting(transaction, Channel, name)
    if not (failure := _send(name, channel, _wording(site).test())):
        with site.transaction() as transaction:
            clear_alarm(transaction, AlarmKind.CHANNEL_FAILING, name, site.clock())
    return failure


def _notice(site: Site, transaction: Transaction, delivery: Delivery, now: datetime) -> Notice | None:
    """Words a message from how things stand now. It returns None if it is no longer true, or no longer of use."""
    (event, key, happened), wording = referred_to(delivery), _wording(site)
    if now - happened > STALE_AFTER[event]:
        return None
    if event in {"alarm.raised", "alarm.cleared"}:
        if (alarm := find_alarm(transaction, key)) is None or alarm.announced != (event == "alarm.raised"):
            return None
        return wording.raised(alarm) if alarm.announced else wording.cleared(alarm, happened)
    if (record := find_record(transaction, key)) is None:
        return None
    if event == "alert.raised":
        return wording.alert(record.as_decision()) if record.alerts else None
    return wording.review(record.as_decision()) if record.outcome is Outcome.REVIEW else None


def _take_news(site: Site, transaction: Transaction, name: str, now: datetime) -> dict[Delivery, Notice]:
    """Leases a channel's due messages, if its pace allows one more notification, and drops those that are stale."""
    due = outbox.due_deliveries(transaction, Receiver("channel", name), now, BATCH_ROWS)
    if not due or (rest := outbox.lock_pace(transaction, name, now, BURST * PACE)) > (BURST - 1) * PACE:
        return {}
    news = {}
    for delivery in sorted(due, key=lambda each: get_args(ChannelEvent).index(referred_to(each)[0])):
        if outbox.lease_delivery(transaction, delivery.id, now, now + LEASE):
            if notice := _notice(site, transaction, delivery, now):
                news[delivery] = notice
            else:
                outbox.delete_delivery(transaction, delivery.id)
    if news:
        outbox.set_pace(transaction, name, now + rest + PACE)
    return news


def notify_next(site: Site, name: str) -> bool:
    """Sends all of a channel's due news as one notification, and returns whether there was any."""
    with site.transaction() as transaction:
        channel = find_setting(transaction, Channel, name)
        if channel is None or not (news := _take_news(site, transaction, name, site.clock())):
            return False
        notice, subjects = together([*dict.fromkeys(news.values())]), [referred_to(each)[1] for each in news]
        if channel.picture and len({*subjects}) == 1:
            notice = replace(notice, picture=find_picture(transaction, subjects[0]))
    failure, now = _send(name, channel, notice), site.clock()
    with site.transaction() as transaction:
        for delivery in news:
            if failure:
                wait = RETRY_AFTER[min(delivery.attempts, len(RETRY_AFTER) - 1)]
                outbox.postpone_delivery(transaction, delivery, now + wait)
            else:
                outbox.delete_delivery(transaction, delivery.id)
        if not failure:
            clear_alarm(transaction, AlarmKind.CHANNEL_FAILING, name, now)
        elif any(each.attempts for each in news):
            detail = f"{failure} Check it on the Notifications page, and send a test."
            raise_alarm(transaction, AlarmKind.CHANNEL_FAILING, Fault(name, detail), now)
    if failure:
        log.warning("Channel %s failed. %s", name, failure)
    return True
