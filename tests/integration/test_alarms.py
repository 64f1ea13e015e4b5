import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from threading import Barrier
from uuid import uuid4

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import update
from support.alarms import Phone, open_alarms, pulse, watch
from support.analyses import EMPTY, analysis

from gatepost.application import gates
from gatepost.application.alarms import acknowledge_alarm, list_alarm_history, list_open_alarms, raise_alarm
from gatepost.application.editions import set_days
from gatepost.application.operations.doctor import _alarms
from gatepost.application.removal import remove_setting
from gatepost.application.reports import camera_health
from gatepost.application.retention import forget_old
from gatepost.application.watches import WATCHES, look_for_faults
from gatepost.application.webhooks import deliver_next, send_test_message
from gatepost.domain.alarms import TITLES, AlarmKind, Fault
from gatepost.domain.analysis import FrameAnalysis
from gatepost.domain.editions import Term
from gatepost.domain.rules.site import Camera, Gate, Webhook
from gatepost.platform.errors import NotFound
from gatepost.storage.alarm_tables import WatchRow
from gatepost.storage.enrolment_tables import ExampleRow
from gatepost.storage.tables import DecisionRow, DeliveryRow

DEAD_RELAY, SILENT, FROZEN = (("barrier_failing", "gate"), ("camera_silent", "gate"), ("camera_frozen", "gate"))


def history(gate):
    return list_alarm_history(gate.site, None, 100)


def queued(gate):
    return [json.loads(row.body)["type"] for row in sorted(gate.stored(DeliveryRow), key=lambda row: row.due)]


def much_later(gate, **span):
    """As if Gatepost had made its rounds all the while."""
    look_for_faults(gate.site)
    gate.now += timedelta(**span)
    with gate.transaction() as session:
        session.exec(update(WatchRow).values(last_round=gate.now))
    return watch(gate)


def with_office_traffic(gate, camera="gate", also_seen_by=()):
    """Three weeks of a vehicle every two minutes from 8 to 17 on working days, up to now, a Wednesday's noon."""
    times = (gate.now - timedelta(minutes=minutes) for minutes in range(1, 22 * 24 * 60, 2))
    fields = {"camera": camera, "gate": "gate", "direction": "entry", "outcome": "none", "verdict": {"outcome": "none"}}
    with gate.transaction() as session:
        rows = [
            DecisionRow(time=each, other_cameras=[*also_seen_by], **fields).model_dump()
            for each in times
            if (local := each.astimezone(gate.site.settings.time_zone)).weekday() < 5 and 8 <= local.hour < 17
        ]
        session.connection().execute(DecisionRow.__table__.insert(), rows)


@pytest.fixture(autouse=True)
def in_utc(monkeypatch):
    monkeypatch.setenv("GATEPOST_TIME_ZONE", "UTC")


def test_every_kind_has_a_title_and_a_watch():
    assert {*AlarmKind} == TITLES.keys() == WATCHES.keys()


def test_a_dead_relay_is_one_alarm_until_a_pulse_gets_through(any_gate, device):
    gate = any_gate
    gate.set(Webhook, "desk", url=device.url, events=["alarm.raised", "alarm.cleared"])
    for _ in range(3):
        pulse(gate, device, 500)
    assert watch(gate, 60) == [DEAD_RELAY] and queued(gate) == ["alarm.raised"]
    assert REGISTRY.get_sample_value("gatepost_alarms_open", {"kind": "barrier_failing"}) == 1
    (finding,) = _alarms(gate.site)
    assert finding.level == "problem" and "status 500" in finding.text
    pulse(gate, device, 200)
    assert watch(gate) == [] and queued(gate) == ["alarm.raised", "alarm.cleared"]
    assert REGISTRY.get_sample_value("gatepost_alarms_open", {"kind": "barrier_failing"}) == 0
    assert [bool(each.cleared) for each in history(gate)] == [True]
    gate.wait(366 * 86400)
    pulse(gate, device, 500)
    gate.wait(366 * 86400)
    forget_old(gate.site)
    assert [each.cleared for each in history(gate)] == [None]


def test_replicas_raise_and_announce_it_once(any_gate, device):
    gate, start = any_gate, Barrier(4)
    gate.set(Webhook, "desk", url=device.url, events=["alarm.raised"])

    def replica(_):
        start.wait()
        with gate.transaction() as transaction:
            raise_alarm(transaction, AlarmKind.BARRIER_FAILING, Fault("gate", "Dead.", "gate"), gate.now)
        look_for_faults(gate.site)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(replica, range(4)))
    assert (len(history(gate)), queued(gate)) == (1, ["alarm.raised"])


def test_a_webhook_that_names_no_events_gets_what_it_always_did(gate, device):
    gate.set(Webhook, "office", url=device.url)
    pulse(gate, device, 500)
    assert sorted(queued(gate)) == ["barrier.failed", "decision.made"]


def test_a_pulse_that_gatepost_was_too_slow_for_is_not_blamed_on_the_relay(gate):
    gate.send(analysis())
    gate.wait(11)
    gate.deliver()
    assert (gate.decisions[0].barrier, open_alarms(gate)) == ("failed", [])


def test_opening_by_hand_raises_and_clears_it_and_so_does_giving_up_the_relay(gate, device):
    pulse(gate, device, 200)
    for status, alarms in ((500, [DEAD_RELAY]), (200, []), (500, [DEAD_RELAY])):
        device.reply = lambda _, status=status: (status, {}, b"")
        gates.open_gate(gate.site, "gate", "", "a guard")
        assert open_alarms(gate) == alarms
    gate.set(Gate, "gate", barrier=None)
    assert watch(gate) == []


@pytest.mark.parametrize("fault", ["a dead relay", "shadow mode"])
def test_a_hold_whose_pulses_fail_is_an_alarm_until_it_is_released(gate, device, fault):
    pulse(gate, device, 200)
    gates.hold_gate_open(gate.site, "gate", "", "a guard")
    device.reply = lambda _: (500, {}, b"")
    gate.set(Gate, "gate", shadow=fault == "shadow mode")
    gate.deliver()
    relay = [DEAD_RELAY] * (fault == "a dead relay")
    assert watch(gate) == [("hold_failing", "gate"), *relay]
    gates.release_gate(gate.site, "gate", "a guard")
    assert open_alarms(gate) == relay


def test_a_fault_that_comes_and_goes_is_one_alarm_and_four_messages(gate, device):
    phone, titles = Phone(gate, device), []
    for status in (500, 200) * 6:
        pulse(gate, device, status)
        watch(gate)
        titles += phone.titles()
    watch(gate, 320)
    assert [each.split(":")[0] for each in titles + phone.titles()] == ["Alarm", "Cleared", "Alarm", "Cleared"]
    assert [each.times for each in history(gate)] == [6]
    pulse(gate, device, 500)
    assert len(history(gate)) == 2 and list_alarm_history(gate.site, history(gate)[0].id, 9) == history(gate)[1:]


def test_acknowledging_keeps_an_alarm_open_and_its_return_sounds_again(gate, device):
    pulse(gate, device, 500)
    (alarm,) = list_open_alarms(gate.site)
    for key, own in ((alarm.id, frozenset({"south"})), (uuid4(), None)):
        with pytest.raises(NotFound):
            acknowledge_alarm(gate.site, key, "south-desk", own)
    assert list_open_alarms(gate.site, frozenset()) == list_alarm_history(gate.site, None, 9, frozenset({"a"})) == []
    assert [acknowledge_alarm(gate.site, alarm.id, by).acknowledged_by for by in ("ana", "ben")] == ["ana", "ana"]
    pulse(gate, device, 500)
    assert [each.acknowledged_by for each in list_open_alarms(gate.site)] == ["ana"]
    pulse(gate, device, 200)
    pulse(gate, device, 500)
    assert [each.acknowledged_by for each in list_open_alarms(gate.site)] == [None]


def test_a_silent_stream_is_noticed_in_under_a_minute_but_not_blamed_for_our_own_downtime(stream):
    assert watch(stream, 60) == []  # It has never been connected.
    stream.send(EMPTY)
    stream.wait(3600)
    assert (watch(stream, 25), watch(stream, 30)) == ([], [SILENT])
    stream.wait(3600)
    assert watch(stream) == [SILENT]
    stream.send(EMPTY)
    assert watch(stream) == []


def test_a_removed_camera_takes_its_alarm_along(stream):
    stream.send(EMPTY)
    assert watch(stream, 60) == [SILENT]
    remove_setting(stream.site, Camera, "gate", "a test")
    assert watch(stream) == []


def test_a_trigger_camera_is_missed_when_it_would_be_busy(any_gate):
    gate = any_gate
    gate.set(Camera, "wide", gate="gate")
    with_office_traffic(gate, "wide", also_seen_by=["gate"])
    gate.send(EMPTY)
    assert (much_later(gate, minutes=40), much_later(gate, minutes=70)) == ([], [SILENT])
    assert camera_health(gate.site)[0].status == "stale"
    gate.send(EMPTY)
    assert (watch(gate), camera_health(gate.site)[0].status) == ([], "ok")


def test_a_trigger_camera_is_not_missed_over_a_weekend_but_on_monday(gate):
    gate.now += timedelta(days=2, hours=5)
    with_office_traffic(gate)
    gate.send(EMPTY)
    assert (much_later(gate, hours=63), much_later(gate, hours=3)) == ([], [SILENT])


def test_a_new_camera_may_be_silent_for_a_long_weekend(gate):
    gate.send(analysis())
    assert (much_later(gate, hours=90), much_later(gate, hours=10)) == ([], [SILENT])


@pytest.mark.parametrize(("gaps", "alarms"), [([30] * 6, [SILENT]), ([1] * 6, []), ([30, 9, 50, 30, 200, 30], [])])
def test_a_steady_heartbeat_that_stops_is_noticed_within_minutes(gate, gaps, alarms):
    gate.send(EMPTY)
    for gap in gaps:
        gate.send(None, after=gap)
    assert (much_later(gate, seconds=100), much_later(gate, minutes=30)) == ([], alarms)
    gate.send(None)
    assert watch(gate) == []


@pytest.mark.parametrize(("hours", "alarms"), [(0, [FROZEN]), (12, [])])
def test_a_frozen_picture_is_an_alarm_unless_the_lane_is_dark_and_empty_at_that_hour(stream, hours, alarms):
    with_office_traffic(stream)
    stream.wait(hours * 3600)
    for _ in range(5):
        stream.send(EMPTY, after=9, digest="the same")
    assert watch(stream) == alarms
    stream.send(EMPTY)
    assert watch(stream) == []


def test_an_upload_that_is_sent_again_is_no_frozen_camera(gate):
    for _ in range(2):
        gate.send(analysis(), after=60, digest="the same")
    assert watch(gate) == []


def test_a_silent_model_is_an_alarm_until_it_answers_for_any_camera(gate):
    gate.set(Camera, "south")
    gate.send(analysis(None, unanswered=["plate_reader"], models={"vehicle_detector": "1"}))
    gate.send(FrameAnalysis(models={"vehicle_detector": "1"}))  # An empty lane does not need it.
    assert watch(gate) == [("models_silent", "")] and "plate_reader" in list_open_alarms(gate.site)[0].detail
    gate.send(analysis(models={"plate_reader": "2"}), camera="south")
    assert watch(gate) == []


def test_a_webhook_that_fails_twice_is_an_alarm_that_others_hear_of(gate, device):
    device.reply = lambda request: (500 if "hunter2" in request.path else 200, {}, b"")
    gate.set(Webhook, "office", url=f"{device.url}/hunter2", events=["decision.made", "alarm.raised"])
    phone = Phone(gate, device)
    gate.send(analysis())
    assert deliver_next(gate.site, "office") and watch(gate) == []
    assert deliver_next(gate.site, "office") and watch(gate) == [("webhook_failing", "office")]
    assert phone.titles() == ["Alarm: The webhook office is failing"] and queued(gate) == ["decision.made"]
    assert "hunter2" not in repr(history(gate))
    gate.set(Webhook, "office", url=device.url)
    assert (send_test_message(gate.site, "office"), open_alarms(gate)) == (None, [])


def test_a_design_whose_last_edition_is_about_to_end_is_an_alarm_until_it_has_a_successor(gate):
    ending = [("permit_ending", "staff")]
    set_days(gate.site, "staff", "-", Term(None, date(2027, 3, 31)), "a test")
    assert (watch(gate), much_later(gate, days=10), much_later(gate, days=20)) == ([], ending, ending)
    assert "after 31 Mar 2027" in list_open_alarms(gate.site)[0].detail
    gate.add(ExampleRow(network="sticker_verifier", digest="new", name=["staff", "2027"], png=b""))
    assert watch(gate) == []
