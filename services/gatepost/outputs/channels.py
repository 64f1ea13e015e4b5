"""Sends one notification through Apprise. No message of this module holds a channel's URL, which is a secret."""

import logging
import re
from typing import Any
from urllib.parse import urlsplit

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from apprise.attachment.memory import AttachMemory
from apprise.conversion import text_to_markdown
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.email import NotifyEmail
from apprise.plugins.ntfy import NotifyNtfy
from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram
from apprise.plugins.workflows import NotifyWorkflows

from gatepost.domain.notices import Link, Notice
from gatepost.platform.errors import UserError

SERVICES: dict[type[NotifyBase], str] = {
    NotifyEmail: "Mail",
    NotifyNtfy: "ntfy",
    NotifyTelegram: "Telegram",
    NotifySlack: "Slack",
    NotifyWorkflows: "Teams",
    NotifyJSON: "JSON",
}
"""The only plugins that are ever loaded. Others write to this machine's desktop, log or devices."""
OPTIONS = {
    *("user", "pass", "password", "port", "token", "auth", "mode", "verify", "to"),
    *("from", "name", "cc", "bcc", "reply", "smtp", "inline"),
    *("priority", "tags", "xtags", "click", "topic", "thread", "silent", "preview", "image"),
    *("api-version", "sp", "sv", "sig", "tenantid", "pa", "route"),
}
"""What a URL's query may hold. Other options read local files, hide failures, or make text into markup."""
SEND_SECONDS = 30
"""The longest that one notification may take. Apprise also gives each step 4 seconds, or 15 with mail."""
READ_SECONDS = 15
"""How long a service may take to answer. Apprise's own 4 seconds are few for a picture. Chosen by judgement."""

# Their warnings quote URLs, topics and addresses.
for library in ("apprise", "urllib3"):
    logging.getLogger(library).propagate = False
    logging.getLogger(library).addHandler(logging.NullHandler())


class _BadUrl(UserError):
    def __init__(self, message: str) -> None:
        super().__init__(message, field="url")


def _parse(url: str) -> tuple[type[NotifyBase], dict[str, Any] | None]:
    """Finds the plugin of an Apprise URL, or of a service's own https:// address, and lets it parse that."""
    scheme = urlsplit(url).scheme
    for plugin in SERVICES:
        if scheme in plugin.schemas(plugin):  # type: ignore[arg-type]  # Apprise calls it on classes too.
            return plugin, plugin.parse_url(url.replace("/#", "/%23"))  # Slack's channels begin with #.
        if scheme == "https" and (fields := plugin.parse_native_url(url)):
            return plugin, fields
    raise _BadUrl("This is no URL for mail (mailtos://), ntfy (ntfys://), Telegram (tgram://), Slack, Teams or JSON.")


def _service(url: str) -> NotifyBase:
    # Without a logo, no receiver is made to fetch one from Apprise's site.
    asset = AppriseAsset(app_id="Gatepost", app_desc="Gatepost", image_url_mask="", image_url_logo="")
    asset.http_redirects = False
    try:
        plugin, fields = _parse(url)
        if fields is None:
            raise ValueError
        if not OPTIONS.issuperset(fields["qsd"]):
            raise _BadUrl(f"After the ? of a channel's URL, only these are allowed: {', '.join(sorted(OPTIONS))}.")
        service = plugin(**fields | {"asset": asset, "rto": READ_SECONDS})
    except (ValueError, TypeError):
        raise _BadUrl("This URL is incomplete, or a part of it is mistyped. Compare it with the examples.") from None
    if isinstance(service, NotifyNtfy):
        # Apprise takes a host that it cannot use for a topic on the public server, which anyone could then read.
        if not service.topics or (service.mode == "cloud" and urlsplit(url).hostname != "ntfy.sh"):
            raise _BadUrl("Name ntfy's server and a topic, as in ntfys://ntfy.example/topic or https://ntfy.sh/topic.")
    elif isinstance(service, NotifyEmail | NotifyTelegram) and not service.targets:
        raise _BadUrl("This URL names nobody to send to. Compare it with the examples.")
    return service


def service_name(url: str) -> str:
    """Returns the name of a URL's service, and raises `UserError` if it cannot be a channel's. It sends nothing."""
    return SERVICES[type(_service(url))]


def _texts(service: NotifyBase, notice: Notice) -> tuple[str, str, NotifyFormat]:
    """Told that it is text, Apprise escapes it for each service. For Teams it misses the title and spoils links."""
    if not isinstance(service, NotifyWorkflows):
        return notice.title, "\n".join(notice.lines), NotifyFormat.TEXT
    lines = (f"[Open]({each})" if isinstance(each, Link) else text_to_markdown(each) for each in notice.lines if each)
    return text_to_markdown(notice.title), "\n\n".join(lines), NotifyFormat.MARKDOWN


def send(url: str, notice: Notice) -> str | None:
    """Sends a notification once, and returns what went wrong, if anything."""
    try:
        service = _service(url)
    except UserError as error:
        return str(error)
    pictured = notice.picture and service.attachment_support
    picture = AttachMemory(notice.picture, name="vehicle.jpg", mimetype="image/jpeg") if pictured else None
    title, body, body_format = _texts(service, notice)
    result = Apprise(service, service.asset).notify(
        body, title, body_format=body_format, attach=picture, timeout=SEND_SECONDS
    )
    if result:
        return None
    if status := re.search(r"error=(\d{3})", " ".join(each.message for each in result.logs())):
        return f"The service answered with status {status[1]}."
    return "The service could not be reached, or refused the sign-in or the message."
