import threading

import pytest
from standardwebhooks import Webhook as Verifier
from support.analyses import analysis
from support.clients import Client, new_key
from support.receivers import asking_for_digest, mqtt_listener
from support.servers import free_port, gatepost_server, wait_until

from gatepost.application import gates
from gatepost.application.webhooks import deliver_next
from gatepost.domain.rules.site import Gate, Webhook
from gatepost.storage.tables import AuditRow, DeliveryRow


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("shelly_gen1", "/relay/0?turn=on&timer=1"),
        ("shelly_gen2", "/rpc/Switch.Set?id=0&on=true&toggle_after=1"),
        ("axis", "/axis-cgi/io/port.cgi?action=1%3A%2F1000%5C"),
        ("http", "/"),
    ],
)
def test_an_allow_sends_one_pulse_that_the_relay_times(gate, device, kind, path):
    gate.set(Gate, "gate", barrier={"kind": kind, "url": device.url})
    for _ in range(3):
        gate.send(analysis())
        gate.deliver()
    assert ([each.path for each in device.requests], gate.decisions[0].barrier) == ([path], "opened")


def test_a_relay_that_asks_for_digest_gets_it(gate, device):
    device.reply = asking_for_digest()
    gate.set(Gate, "gate", barrier={"kind": "axis", "url": device.url, "username": "root", "password": "hunter2"})
    gate.send(analysis())
    gate.deliver()
    assert gate.decisions[0].barrier == "opened" and "hunter2" not in repr(device.requests)


@pytest.mark.parametrize("fault", ["an error", "no relay", "too late"])
def test_a_failed_pulse_shows_on_the_decision_and_is_not_tried_again(any_gate, device, fault, caplog):
    gate, url = any_gate, f"http://127.0.0.1:{free_port()}" if fault == "no relay" else device.url
    device.reply = lambda _: (500, {}, b"")
    gate.set(Gate, "gate", barrier={"url": f"{url}/?secret=hunter2"})
    gate.set(Webhook, "alarms", url=device.url, events=["barrier.failed"])
    gate.send(analysis())
    gate.wait(11 if fault == "too late" else 0)
    for _ in range(2):
        gate.deliver()
    (decision,) = gate.decisions
    assert decision.barrier == "failed" and "hunter2" not in decision.barrier_error + caplog.text
    assert (len(device.requests), len(gate.stored(DeliveryRow))) == (fault == "an error", 1)


def test_an_allow_is_published_to_mqtt_with_an_id_and_an_expiry(gate, broker):
    gate.set(Gate, "gate", barrier={"kind": "mqtt", "url": f"{broker.url}/gates/north"})
    with mqtt_listener(broker) as messages:
        decision = gate.send(analysis())
        gate.deliver()
        wait_until(lambda: messages)
    (message,) = messages
    assert (message["decision"], message["command"], message["retained"]) == (decision.id, "open", False)
    assert message["id"] and message["expires"] == "2027-03-10T12:00:03.200000+00:00"


def test_the_emergency_switch_renews_a_timed_pulse_until_it_is_released(gate, device):
    gate.set(Gate, "gate", barrier={"kind": "shelly_gen1", "url": device.url})
    gates.hold_gate_open(gate.site, "gate", "fire drill", "gatehouse")
    for second in range(14):
        if second == 7:
            gates.release_gate(gate.site, "gate", "gatehouse")
        gate.deliver()
        gate.wait(1)
    assert [each.path for each in device.requests] == ["/relay/0?turn=on&timer=10"] * 3
    assert [(row.action, row.detail) for row in gate.stored(AuditRow)][-2:] == [
        ("gate.held_open", "fire drill"),
        ("gate.released", ""),
    ]


def test_a_webhook_is_retried_under_one_id_until_it_is_taken(any_gate, device):
    gate, statuses = any_gate, iter([500, 503, 200])
    device.reply = lambda _: (next(statuses), {}, b"")
    gate.set(Webhook, "office", url=device.url)
    gate.send(analysis())
    attempts = []
    for seconds in (0, 1, 5, 60, 300, 10**5):
        gate.wait(seconds)
        attempts.append(deliver_next(gate.site, "office"))
    assert attempts == [True, False, True, False, True, False]
    assert len({(each.headers["webhook-id"], each.body) for each in device.requests}) == 1


def test_a_hanging_receiver_delays_no_frame_and_a_crash_loses_no_message(site, frames, device):
    let_go = threading.Event()
    device.reply = lambda request: (200 if request.path == "/relay" or let_go.wait(60) else 500, {}, b"")
    server, keys = (
        gatepost_server("serve", data=site),
        [new_key(name, name.replace("gate", "camera"), site) for name in ("gate", "admin")],
    )
    with server, Client(server.url, keys[0]) as camera, Client(server.url, keys[1]) as admin:
        secret = admin.patch("/v1/webhooks/office", json={"url": f"{device.url}/hook"}).json()["secret"]
        admin.patch(
            "/v1/gates/gate", json={"barrier": {"kind": "http", "url": f"{device.url}/relay"}}
        ).raise_for_status()
        camera.send_frame(frames["A stranger"])
        wait_until(lambda: device.requests)
        allowed = camera.send_frame(frames["A resident"])  # While the receiver hangs.
        wait_until(lambda: admin.get(f"/v1/decisions/{allowed['id']}").json()["barrier"] == "opened")
        server.process.kill()
        let_go.set()
    with server:
        wait_until(lambda: len(device.requests) >= 3)
    message = Verifier(secret).verify(device.requests[2].body, device.requests[2].headers)
    assert (message["type"], message["data"]["id"]) == ("decision.made", allowed["id"])
    assert [each.path for each in device.requests].count("/relay") == 1
