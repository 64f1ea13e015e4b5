"""Use cases for webhook messages. Each is sent at least once, under an id that stays the same."""

import json
import logging
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from gatepost.application.site import Site
from gatepost.domain.outbox import Delivery
from gatepost.domain.records import DecisionRecord
from gatepost.domain.rules.site import Event, Webhook
from gatepost.outputs.webhooks import post
from gatepost.storage import outbox
from gatepost.storage.database import Transaction
from gatepost.storage.site_settings import all_settings, find_setting, get_setting

log = logging.getLogger(__name__)
RETRY_AFTER = [timedelta(seconds=5), *(timedelta(minutes=each) for each in (5, 30, 120, 300, 600, 840, 1200, 1440))]
"""The wait after each failed attempt. This is the example schedule of the Standard Webhooks specification."""
LEASE = timedelta(seconds=60)
"""How long other replicas leave a message alone while one sends it. Chosen by judgement, well over the time-out."""


def _body(event: str, data: dict[str, Any], now: datetime) -> str:
    return json.dumps({"type": event, "timestamp": now.isoformat(), "data": data})


def announce(transaction: Transaction, event: Event, subject: DecisionRecord | dict[str, str], now: datetime) -> None:
    """Queues a message for each webhook that wants this event, in the transaction that causes it."""
    for name, webhook in all_settings(transaction, Webhook).items():
        if event in webhook.events:
            data = (
                subject.as_decision().without_holder().model_dump(mode="json")
                if isinstance(subject, DecisionRecord)
                else subject
            )
            outbox.add_delivery(transaction, Delivery(name, _body(event, data, now), due=now))


def send_test_message(site: Site, name: str) -> str | None:
    """Sends one message of the type `test` at once, and returns what went wrong, if anything."""
    with site.transaction() as transaction:
        webhook, now = get_setting(transaction, Webhook, name), site.clock()
    return post(webhook, f"msg_{uuid4().hex}", _body("test", {}, now), now)


def webhooks_due(site: Site) -> set[str]:
    """Returns the names of the webhooks that have a message due."""
    with site.transaction() as transaction:
        return outbox.webhooks_with_due_deliveries(transaction, site.clock())


def deliver_next(site: Site, name: str) -> bool:
    """Sends a webhook's next message, and returns whether one was due. After a crash, its lease ends and it is due."""
    now = site.clock()
    with site.transaction() as transaction:
        delivery, webhook = outbox.next_delivery(transaction, name, now), find_setting(transaction, Webhook, name)
        if delivery is None or webhook is None:
            return False
        if not outbox.lease_delivery(transaction, delivery.id, now, now + LEASE):
            return True
    failure = post(webhook, f"msg_{delivery.id.hex}", delivery.body, now)
    retry = failure and delivery.attempts < len(RETRY_AFTER)
    if failure:
        log.warning("Webhook %s failed with %s; %s", name, failure, "will retry" if retry else "giving up")
    with site.transaction() as transaction:
        if retry:
            outbox.postpone_delivery(transaction, delivery, site.clock() + RETRY_AFTER[delivery.attempts])
        else:
            outbox.delete_delivery(transaction, delivery.id)
    return True
