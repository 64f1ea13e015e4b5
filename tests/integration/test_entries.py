"""An allow reserves an entry: what happens when its pulse fails, or the database is busy."""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.analyses import BLUE, EMPTY, analysis, car
from support.servers import free_port, wait_until

from gatepost.application import lanes
from gatepost.application.guards import list_waiting_reviews
from gatepost.domain.rules.site import Camera, Gate, Webhook
from gatepost.storage.tables import DeliveryRow

VISITOR = analysis("XY9876")


@pytest.fixture
def wired(any_gate, device):
    any_gate.set(Gate, "gate", barrier={"url": device.url}, anti_passback="deny")
    any_gate.issue_pass("XY9876")
    return any_gate


@pytest.mark.parametrize("fault", ["an error", "refused"])
@pytest.mark.parametrize("between", [[], [EMPTY]], ids=["waits", "tries again"])
def test_a_pulse_that_surely_failed_gives_the_entry_back_and_a_later_frame_earns_another(wired, device, fault, between):
    device.reply = lambda _: (500, {}, b"")
    if fault == "refused":
        wired.set(Gate, "gate", barrier={"url": f"http://127.0.0.1:{free_port()}"})
    wired.send(VISITOR)
    assert (wired.entries_left, wired.on_site) == ([0], ["XY9876"])
    wired.deliver()
    assert (wired.entries_left, wired.on_site, len(list_waiting_reviews(wired.site))) == ([1], [], 1)
    device.reply, tried = lambda _: (200, {}, b""), len(device.requests)
    wired.set(Gate, "gate", barrier={"url": device.url})
    for frame in [*between, VISITOR, VISITOR]:
        wired.send(frame)
        wired.deliver()
    assert (wired.decisions[-1].barrier, len(device.requests) - tried) == ("opened", 1)
    assert (wired.entries_left, wired.on_site) == ([0], ["XY9876"])


def test_a_lost_pulse_is_not_made_up_to_the_next_vehicle(wired, device):
    device.reply = lambda _: (500, {}, b"")
    wired.answer(wired.send(analysis(None)), "allow")
    wired.deliver()
    assert (wired.send(analysis(None)).outcome, wired.pulses) == ("review", 0)


def test_a_lost_pulse_at_an_exit_leaves_the_vehicle_on_site(wired, device):
    wired.set(Camera, "out", gate="gate", direction="exit")
    wired.send(analysis())
    wired.deliver()
    device.reply = lambda _: (500, {}, b"")
    wired.send(analysis(), camera="out", after=300)
    assert wired.on_site == []
    wired.deliver()
    assert wired.on_site == ["AB0123"]


def test_a_stream_does_not_hammer_a_broken_relay_or_the_people_who_are_told(stream, device):
    device.reply = lambda _: (500, {}, b"")
    stream.set(Gate, "gate", barrier={"url": device.url})
    stream.set(Webhook, "alarms", url=device.url, events=["barrier.failed"])
    for _ in range(40):
        stream.send(analysis())
        stream.deliver()
    assert (len(device.requests), len(stream.stored(DeliveryRow)), stream.outcomes) == (5, 1, ["allow"])


def test_a_pulse_that_may_have_arrived_is_left_to_the_guard(gate, device):
    let_go = threading.Event()
    device.reply = lambda _: (let_go.wait(10) and 200, {}, b"")
    gate.set(Gate, "gate", barrier={"url": device.url})
    gate.issue_pass("XY9876")
    gate.send(VISITOR)
    gate.wait(2.5)
    gate.deliver()
    let_go.set()
    again = gate.send(VISITOR)
    assert (again.barrier, gate.pulses, gate.entries_left) == ("failed", 0, [0]) and "may" in again.barrier_error
    assert [each.id for each in list_waiting_reviews(gate.site)] == [again.id]
    gate.answer(again, "allow", version=again.version)
    assert (gate.pulses, gate.entries_left, gate.on_site) == (1, [0], ["XY9876"])


@pytest.mark.parametrize("fails_first", [True, False])
def test_a_passage_that_relies_on_a_failed_pulse_does_not_say_that_the_barrier_opened(gate, device, fails_first):
    device.reply = lambda _: (504, {}, b"")
    gate.set(Gate, "gate", barrier={"url": device.url})
    gate.send(analysis())
    if fails_first:
        gate.deliver()
    gate.send(EMPTY)
    gate.send(analysis())
    gate.deliver()
    assert ([each.barrier for each in gate.decisions], len(device.requests)) == (["failed", "failed"], 1)


def test_a_frame_that_waits_for_another_writer_still_gets_its_pulse(gate, device):
    gate.set(Gate, "gate", barrier={"url": device.url})
    asked, clock = threading.Event(), gate.site.clock
    gate.site.clock = lambda: (clock(), asked.set())[0]
    with closing(sqlite3.connect(gate.site.database.engine.url.database)) as writer, ThreadPoolExecutor() as pool:
        writer.execute("BEGIN IMMEDIATE")
        answer = pool.submit(gate.send, analysis())
        asked.wait()
        gate.wait(4.5)
        writer.commit()
        assert answer.result().outcome == "allow"
    gate.deliver()
    assert (len(device.requests), gate.decisions[0].barrier) == (1, "opened")


@pytest.mark.parametrize("still_there", [True, False])
def test_a_pulse_that_we_were_too_busy_to_send_goes_only_if_the_vehicle_is_still_there(wired, device, still_there):
    wired.send(VISITOR)
    wired.wait(4.5)
    if not still_there:
        wired.send(analysis("CD4567", vehicle=car(colour=BLUE)))
    for _ in range(3):
        wired.deliver()
    visit = wired.decisions[0]
    assert (len(device.requests), wired.entries_left) == (still_there, [not still_there])
    assert visit.barrier == "opened" if still_there else "too busy" in visit.barrier_error


@pytest.mark.parametrize("limit", ["anti-passback", "one entry"])
def test_one_plate_at_two_gates_at_once_passes_at_one(any_gate, monkeypatch, limit):
    gate, judged, rule_on = any_gate, [], lanes.rule_on
    gate.set(Camera, "south")
    gate.issue_pass("XY9876", entries=1 if limit == "one entry" else None)
    for name in ("gate", "south"):
        gate.set(Gate, name, anti_passback="deny" if limit == "anti-passback" else "off")

    def in_step(*arguments):
        """Lets both lanes judge before either stores anything, where the database allows that."""
        judged.append(ruling := rule_on(*arguments))
        if not gate.site.database.is_sqlite:
            wait_until(lambda: len(judged) >= 2, 5)
            time.sleep(0.05)
        return ruling

    monkeypatch.setattr(lanes, "rule_on", in_step)
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda camera: gate.send(VISITOR, after=0, camera=camera).outcome, ["gate", "south"])
        assert (sorted(answers), gate.on_site) == (["allow", "deny"], ["XY9876"])
