"""Sends one pulse to a relay or an MQTT broker. The device times it, so there is no "off" command to lose."""

import json
import time
from datetime import UTC
from functools import cache
from ssl import SSLContext
from urllib.parse import quote, unquote, urlsplit

import httpx
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from gatepost.domain.outbox import Pulse
from gatepost.domain.rules.site import Barrier


class PulseFailed(Exception):
    """A pulse did not reach its barrier. The message never holds the URL, which may hold a secret."""

    def __init__(self, message: str, may_have_opened: bool = False) -> None:
        super().__init__(message)
        self.may_have_opened = may_have_opened
        """Whether the command left here and no refusal came back. Sending it again could then open twice."""


class NotSent(PulseFailed):
    """A pulse failed through no fault of its relay."""


@cache
def tls_context() -> SSLContext:
    return httpx.create_ssl_context()


def relay_url(barrier: Barrier, seconds: float) -> str:
    """Returns the URL that switches a relay on for this many seconds."""
    base, channel = barrier.url.rstrip("/"), barrier.channel
    match barrier.kind:
        case "shelly_gen1":
            return f"{base}/relay/{channel or 0}?turn=on&timer={seconds:g}"
        case "shelly_gen2":
            return f"{base}/rpc/Switch.Set?id={channel or 0}&on=true&toggle_after={seconds:g}"
        case "axis":
            return f"{base}/axis-cgi/io/port.cgi?action=" + quote(f"{channel or 1}:/{seconds * 1000:.0f}\\", safe="")
    return barrier.url.replace("{seconds}", f"{seconds:g}")


def send_pulse(barrier: Barrier, pulse: Pulse, time_left: float) -> None:
    """Sends a pulse. Nothing is sent after `time_left` seconds, and nothing is ever sent again."""
    seconds, deadline = pulse.seconds or barrier.pulse_seconds, time.monotonic() + time_left
    try:
        if barrier.kind == "mqtt":
            _publish(barrier, pulse, seconds, deadline)
        else:
            _request(barrier, seconds, deadline)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, OSError, ValueError) as error:
        raise PulseFailed(f"The barrier could not be reached ({type(error).__name__}).") from None
    except httpx.HTTPError as error:
        message = f"The barrier did not answer ({type(error).__name__}), and may or may not have opened."
        raise PulseFailed(message, may_have_opened=True) from None


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise PulseFailed("The barrier could not be reached in time.")
    return left


def _request(barrier: Barrier, seconds: float, deadline: float) -> None:
    def before_each_step(step: str, _: object) -> None:
        if step.endswith("send_request_headers.started"):  # After a slow name lookup or a Digest challenge too.
            _time_left(deadline)

    sign_in = barrier.sign_in or ("digest" if barrier.kind in {"shelly_gen2", "axis"} else "basic")
    auth = None
    if barrier.password:
        auth = (httpx.DigestAuth if sign_in == "digest" else httpx.BasicAuth)(
            barrier.username or "admin", barrier.password
        )
    with (
        httpx.Client(auth=auth, timeout=_time_left(deadline), verify=tls_context(), trust_env=False) as client,
        client.stream("GET", relay_url(barrier, seconds), extensions={"trace": before_each_step}) as response,
    ):
        if not response.is_success:
            timed_out = response.status_code == httpx.codes.GATEWAY_TIMEOUT  # At a proxy, after it passed it on.
            raise PulseFailed(f"The barrier answered with status {response.status_code}.", may_have_opened=timed_out)


def _publish(barrier: Barrier, pulse: Pulse, seconds: float, deadline: float) -> None:
    """Publishes on a new connection, with QoS 0 and no retain flag, so that nothing can be delivered later."""
    parts, client = urlsplit(barrier.url), Client(CallbackAPIVersion.VERSION2)
    if parts.scheme == "mqtts":
        client.tls_set_context(tls_context())
    client.username_pw_set(barrier.username, barrier.password)
    client.connect_timeout = _time_left(deadline)
    message = {
        "id": str(pulse.id),
        "command": "open",
        "gate": pulse.gate,
        "decision": str(pulse.decision) if pulse.decision else None,
        "seconds": seconds,
        "expires": pulse.expires.astimezone(UTC).isoformat(),
    }
    client.connect(parts.hostname or "", parts.port or (8883 if parts.scheme == "mqtts" else 1883), keepalive=5)
    try:
        while not client.is_connected():
            if client.loop(min(0.2, _time_left(deadline))):
                raise PulseFailed("The broker refused the connection.")
        _time_left(deadline)
        if not client.publish(unquote(parts.path[1:]), json.dumps(message)).is_published():
            raise PulseFailed("The broker did not take the message.", may_have_opened=True)
    finally:
        client.disconnect()
