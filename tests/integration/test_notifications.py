import json
import logging
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from email.header import decode_header, make_header
from io import BytesIO, StringIO

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from support.alarms import Phone, open_alarms, pulse, watch
from support.analyses import analysis
from support.gatehouse import Gatehouse
from support.receivers import mail_server
from support.servers import free_port

from gatepost.application.channels import notify_next, send_test_notification
from gatepost.application.erasure import erase_plate
from gatepost.application.pictures import store_evidence
from gatepost.application.rehearsal import throw_away_copy
from gatepost.application.removal import remove_setting
from gatepost.application.site import Site
from gatepost.application.site_settings import list_settings, readable_fields
from gatepost.domain.messages import EvidenceImage
from gatepost.domain.notices import Link, Notice
from gatepost.domain.rules.site import Channel, Gate, Webhook
from gatepost.outputs.channels import SERVICES, send, service_name
from gatepost.platform.errors import UserError
from gatepost.platform.settings import load_settings
from gatepost.storage.tables import AuditRow, DeliveryRow

JPEG = b"\xff\xd8 a picture \xff\xd9"
TELEGRAM, SLACK = "tgram://123456789:hunter2/-1001", "https://hooks.slack.com/services/T0000/B0000/hunter2"
TEAMS = (
    "https://prod-1.westus.logic.azure.com:443/workflows/0a1b/triggers/manual/paths/invoke"
    "?api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=hunter2"
)


@pytest.fixture(autouse=True)
def with_an_address(monkeypatch):
    monkeypatch.setenv("GATEPOST_CONSOLE_ADDRESS", "https://console.example/")
    monkeypatch.setenv("GATEPOST_TIME_ZONE", "Europe/Berlin")


def delivery_van(gate, plate="VAN1234", **frame):
    gate.set(Gate, "gate", unknown_plates="review")
    decision = gate.send(analysis(plate), **frame)
    store_evidence(gate.site, EvidenceImage(decision.id, JPEG))
    return decision


def test_a_delivery_reaches_a_phone_once_with_a_link_and_no_picture(any_gate, device):
    phone = Phone(any_gate, device)
    van = delivery_van(any_gate)
    any_gate.send(analysis("VAN1234"))
    assert (van.outcome, phone.news(5)) == ("review", [])
    any_gate.wait(5)
    with ThreadPoolExecutor(3) as replicas:
        list(replicas.map(notify_next, [any_gate.site] * 3, ["phone"] * 3))
    (request,) = device.requests
    assert json.loads(request.body) == {
        "topic": "hunter2",
        "title": "A vehicle is waiting at gate",
        "message": "VAN1234 came at 13:00 on 10 Mar. The plate is not registered.\n"
        f"https://console.example/review?show={van.id}",
    }
    assert "x-icon" not in request.headers and any_gate.stored(DeliveryRow) == []


def test_the_picture_goes_to_ntfy_and_by_mail_where_the_site_wants_it(gate, device):
    with mail_server() as inbox:
        Phone(gate, device, picture=True)
        url = f"mailto://127.0.0.1:{inbox.port}?from=gate@site.example&to=desk@site.example"
        gate.set(Channel, "mail", url=url, picture=True)
        van = delivery_van(gate)
        gate.wait(10)
        assert notify_next(gate.site, "phone") and notify_next(gate.site, "mail")
    (request,), ((recipients, mail),) = device.requests, inbox.mails
    assert request.body == JPEG and van.id in str(make_header(decode_header(request.headers["x-message"])))
    assert (recipients, mail["subject"]) == (["desk@site.example"], "A vehicle is waiting at gate")
    assert mail.get_body().get_content_type() == "text/plain" and van.id in mail.get_body().get_content()
    assert [each.get_content() for each in mail.iter_attachments()] == [JPEG]


def test_an_alert_is_sent_at_once_and_as_json_too(gate, device):
    gate.set(Channel, "script", url=device.url.replace("http", "json"), picture=True)
    gate.register("BAD1234", blocked=True)
    delivery_van(gate, "BAD1234")
    gate.wait(2)
    notify_next(gate.site, "script")
    (sent,) = [json.loads(each.body) for each in device.requests]
    assert sent["title"] == "Alert at gate" and "BAD1234" in sent["message"] and "blocked" in sent["message"]
    assert b64decode(sent["attachments"][0]["base64"]) == JPEG


@pytest.mark.parametrize("why", ["answered", "erased", "too old", "shadow mode", "another gate", "not wanted"])
def test_a_review_is_not_sent_when_it_is(gate, device, why):
    gate.set(Gate, "south")
    gate.set(Gate, "gate", shadow=why == "shadow mode")
    fields = {"another gate": {"gates": ["south"]}, "not wanted": {"events": ["alarm.raised"]}}.get(why, {})
    phone, van = Phone(gate, device, **fields), delivery_van(gate)
    assert "VAN" not in repr(gate.stored(DeliveryRow))
    if why == "answered":
        gate.answer(van, "deny")
    if why == "erased":
        erase_plate(gate.site, "VAN1234", "a test")
        assert gate.stored(DeliveryRow) == []
    assert phone.news(301 if why == "too old" else 10) == [] == gate.stored(DeliveryRow)


def test_a_rush_of_reviews_is_sent_together_and_none_is_lost(gate, device):
    phone, sent = Phone(gate, device, review_after_seconds=0), []
    for number in range(40):
        delivery_van(gate, f"V{number:02}N{number:02}{number:02}", after=3)
        sent += phone.news()
    sent += phone.news(60)
    assert len(sent) <= 13 and sent[-1]["message"].count("https://") <= 5
    assert sum(1 + int(each["title"].split()[-2] if "more" in each["title"] else 0) for each in sent) == 40
    delivery_van(gate, after=-86400)  # A clock that is set back does not silence the channel for as long.
    assert len(phone.news() + phone.news(60)) == 1


def test_a_failing_channel_is_retried_raises_an_alarm_and_gives_nothing_away(any_gate, device, monkeypatch):
    logged = StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged)])
    gate, phone = any_gate, Phone(any_gate, device)
    gate.set(Webhook, "phone", url=device.url, events=[])
    pulse(gate, device, 500)
    remove_setting(gate.site, Webhook, "phone", "a test")  # It only shares the name.
    device.reply = lambda _: (403, {}, b"no access to hunter2")
    assert [len(phone.news(after)) for after in (0, 1, 4)] == [1, 0, 1]
    assert ("channel_failing", "phone") in watch(gate)
    assert send_test_notification(gate.site, "phone") == "The service answered with status 403."
    device.reply = lambda _: (200, {}, b"{}")
    assert phone.titles(15) == ["Alarm: The barrier at gate does not open"]
    assert (open_alarms(gate), phone.news(600)) == ([("barrier_failing", "gate")], [])
    shown = readable_fields(list_settings(gate.site, Channel)["phone"])
    assert "hunter2" not in f"{logged.getvalue()} {gate.stored(AuditRow)} {shown}"


def test_an_alarm_that_cleared_before_it_could_be_sent_is_told_as_over(gate, device):
    phone = Phone(gate, device)
    pulse(gate, device, 500)
    pulse(gate, device, 200)
    assert phone.titles() == ["Cleared: The barrier at gate does not open"]


def test_a_mail_server_that_is_down_is_reported_in_words():
    url = f"mailto://me:hunter2@127.0.0.1:{free_port()}?from=gate@site.example&to=desk@site.example"
    assert send(url, Notice("A", ("B",))).startswith("The service could not be reached")


def test_a_rehearsal_tells_nobody(gate, device):
    Phone(gate, device)
    with throw_away_copy(gate.site.settings) as copy:
        assert list_settings(Site(copy), Channel) == {}


@pytest.mark.parametrize(
    ("url", "service"),
    [
        ("mailtos://me:pw@site.example?smtp=mail.site.example&from=gate@site.example&to=desk@site.example", "Mail"),
        ("ntfys://tk_abc@ntfy.example/gate", "ntfy"),
        ("https://ntfy.sh/a-long-topic", "ntfy"),
        (TELEGRAM, "Telegram"),
        (SLACK, "Slack"),
        ("slack://xoxb-1234-1234-abcd/#gate", "Slack"),
        (TEAMS, "Teams"),
    ],
)
def test_the_documented_urls_are_taken(url, service):
    assert service_name(url) == service


@pytest.mark.parametrize(
    "url",
    [
        *("syslog://hunter2", "dbus://hunter2", "windows://hunter2", "file:///hunter2", "https://x.example/hunter2"),
        *("hunter2", "ntfy://[hunter2", "tgram://hunter2", "slack://", "mailto://hunter2", "tgram://1:hunter2"),
        *("ntfy://hunter2", "ntfy://no_host!/hunter2", f"{TELEGRAM}?template=hunter2.json", f"{SLACK}?optional=yes"),
        *("mailto://a:hunter2@site.example?pgppub=key.asc", f"{TELEGRAM}?format=html", "", None),
    ],
)
def test_a_url_that_is_local_incomplete_or_risky_is_refused_without_being_quoted(shared_gate, url):
    with pytest.raises(UserError) as refusal:
        shared_gate.set(Channel, "bad", url=url)
    assert "hunter2" not in str(refusal.value) and refusal.value.errors[0].field == "url"


@pytest.fixture(scope="module")
def shared_gate(tmp_path_factory):
    return Gatehouse(load_settings(tmp_path_factory.mktemp("site")))


@pytest.mark.parametrize("url", [TELEGRAM, SLACK, TEAMS], ids=["Telegram", "Slack", "Teams"])
def test_text_stays_text_in_a_chat(url, monkeypatch):
    """These services cannot run here, so the request is caught before it would leave."""
    bodies = []

    def caught(_adapter, request, **_):
        bodies.append(json.loads(request.body))
        (response := requests.Response()).status_code, response.raw = 200, BytesIO(b"ok")
        return response

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", caught)
    markup = "<at>all</at> <!channel> <a href=x>A</a> [B](https://x.example)"
    assert send(url, Notice(markup, (markup, Link("https://console.example/review?show=0a-1b")))) is None
    (sent,) = map(json.dumps, bodies)
    assert "https://console.example/review?show=0a-1b" in sent
    assert not any(each in sent for each in ("<at>", "<!channel>", "<a href=", *["[B]("] * (url == TEAMS)))


@given(
    st.sampled_from(["mailtos", "ntfy", "tgram", "slack", "workflows", "json", "https"]),
    st.lists(st.sampled_from([*"/:@?&=#%[]. \n\x00é", "a.example", "1:a", "to=", "mode=", "port=", "xoxb-1", "9" * 9])),
)
def test_any_url_is_taken_or_refused_in_words(scheme, parts):
    try:
        assert service_name(f"{scheme}://{''.join(parts)}") in SERVICES.values()
    except UserError as refusal:
        assert [each.field for each in refusal.errors] == ["url"]
