"""Sends queued messages as Standard Webhooks: at least once, under an id that stays the same."""

import logging
from datetime import datetime, timedelta

import httpx
from sqlalchemy import delete, update
from sqlmodel import col, select
from standardwebhooks import Webhook as Signer

from gatepost.application.service import DecisionService
from gatepost.domain.rules.site import Webhook
from gatepost.outputs.barriers import tls_context
from gatepost.storage.site_settings import find_setting
from gatepost.storage.tables import DeliveryRow

log = logging.getLogger(__name__)
RETRY_AFTER = [timedelta(seconds=5), *(timedelta(minutes=each) for each in (5, 30, 120, 300, 600, 840, 1200, 1440))]
TIMEOUT_SECONDS, LEASE = 15, timedelta(seconds=60)


def webhooks_due(service: DecisionService) -> set[str]:
    with service.database.transaction() as session:
        return set(session.exec(select(DeliveryRow.webhook).where(DeliveryRow.due <= service.clock()).distinct()))


def post(webhook: Webhook, message_id: str, body: str, now: datetime) -> str | None:
    """Returns what went wrong, if anything."""
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(message_id, now, body),
    }
    try:
        with httpx.stream(
            "POST", webhook.url, content=body, headers=headers, timeout=TIMEOUT_SECONDS, verify=tls_context()
        ) as response:
            return None if response.is_success else f"status {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return type(error).__name__


def deliver_next(service: DecisionService, name: str) -> bool:
    """Returns whether one was due. It is leased while it is sent, so after a crash it falls due again."""
    now = service.clock()
    with service.database.transaction() as session:
        due = select(DeliveryRow).where(DeliveryRow.webhook == name, DeliveryRow.due <= now).order_by("due").limit(1)
        delivery, webhook = session.exec(due).first(), find_setting(session, Webhook, name)
        if delivery is None or webhook is None:
            return False
        session.expunge(delivery)
        this = col(DeliveryRow.id) == delivery.id
        if not session.exec(
            update(DeliveryRow).where(this, col(DeliveryRow.due) <= now).values(due=now + LEASE)
        ).rowcount:
            return True
    failure = post(webhook, f"msg_{delivery.id.hex}", delivery.body, now)
    retry = failure and delivery.attempts < len(RETRY_AFTER)
    if failure:
        log.warning("Webhook %s failed with %s; %s", name, failure, "will retry" if retry else "giving up")
    with service.database.transaction() as session:
        if retry:
            later = service.clock() + RETRY_AFTER[delivery.attempts]
            session.exec(update(DeliveryRow).where(this).values(due=later, attempts=delivery.attempts + 1))
        else:
            session.exec(delete(DeliveryRow).where(this))
    return True
