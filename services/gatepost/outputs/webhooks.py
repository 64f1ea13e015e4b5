"""Posts one signed message to a receiver, as the Standard Webhooks specification describes."""

from datetime import datetime

import httpx
from standardwebhooks import Webhook as Signer

from gatepost.domain.rules.site import Webhook
from gatepost.outputs.barriers import tls_context

TIMEOUT_SECONDS = 15
"""How long a receiver may take to answer. Chosen by judgement."""


def post(webhook: Webhook, message_id: str, body: str, now: datetime) -> str | None:
    """Sends a message once, and returns what went wrong, if anything."""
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
