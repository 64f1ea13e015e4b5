from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.analyses import BLUE, EMPTY, analysis, appearance, car
from support.gatehouse import FULL, Gatehouse

from gatepost.domain.rules.site import DAYS, Camera, Gate, Group, Hours, Webhook
from gatepost.platform.errors import UserError
from gatepost.platform.settings import load_settings
from gatepost.storage.tables import BlockRow, DeliveryRow, PassRow, PresenceRow


def visit(gate, seen, camera="gate"):
    decision = gate.send(seen, after=60, camera=camera)
    gate.send(EMPTY, camera=camera)
    return decision


@pytest.mark.parametrize(
    ("evidence", "seen", "outcome"),
    [
        ("permit", analysis("XY9876"), "allow"),
        ("permit", analysis(None), "allow"),
        ("permit", analysis(permits=[]), "review"),
        ("permit", analysis("GH2345"), "deny"),
        ("plate", analysis(permits=[], windshield=None, appearance=appearance(VW_Golf=0.9)), "allow"),
        ("plate", analysis("XY9876"), "deny"),
    ],
)
def test_a_gate_says_which_evidence_it_needs(gate, evidence, seen, outcome):
    gate.set(Gate, "gate", evidence=evidence)
    gate.add(BlockRow(plate="GH2345"))
    assert gate.send(seen).outcome == outcome


def test_a_permit_only_gate_lends_no_permit_to_the_next_vehicle(gate):
    gate.set(Gate, "gate", evidence="permit")
    assert [gate.send(analysis(None, permits=each)).outcome for each in (["staff"], ["staff"], [])] == [
        "allow",
        "allow",
        "review",
    ]
    assert gate.pulses == 1


@pytest.mark.parametrize(
    ("utc", "outcome"),
    [
        ("2027-03-27T20:59", "deny"),
        ("2027-03-27T21:00", "allow"),
        ("2027-03-28T03:59", "allow"),  # The clocks have gone forward: 05:59.
        ("2027-03-28T04:00", "deny"),
        ("2027-03-28T21:00", "deny"),
        ("2027-10-31T04:59", "allow"),  # And back: 05:59.
        ("2027-10-31T05:00", "deny"),
    ],
)
def test_a_saturday_night_shift_runs_over_midnight_and_daylight_saving(tmp_path, utc, outcome):
    gate = Gatehouse(load_settings(tmp_path).model_copy(update={"time_zone": ZoneInfo("Europe/Berlin")}))
    gate.set(Group, "night-shift", hours=[{"days": ["sat"], "start": "22:00", "end": "06:00"}])
    gate.register("AB0123", group="Night Shift")
    gate.now = datetime.fromisoformat(utc).replace(tzinfo=UTC)
    decision = gate.send(analysis())
    assert (decision.outcome, decision.checks["hours"]) == (outcome, "passed" if outcome == "allow" else "failed")


@given(st.sets(st.sampled_from(DAYS)), st.times(), st.times(), st.datetimes(datetime.fromisoformat("2000-01-01")))
def test_hours_are_the_spans_that_begin_on_their_days(days, start, end, moment):
    begins = [datetime.combine(moment.date() - timedelta(back), start) for back in (0, 1)]
    length = (datetime.combine(moment.date(), end) - begins[0]) % timedelta(1) or timedelta(1)
    expected = any(DAYS[each.weekday()] in days and timedelta(0) <= moment - each < length for each in begins)
    assert Hours(days=[*days], start=start, end=end).include(moment) == expected


def test_a_group_uses_only_its_own_gates(gate):
    gate.set(Camera, "yard")
    gate.register("AB0123", group="drivers")
    assert visit(gate, analysis()).reasons == ["group_unknown"]
    gate.set(Group, "drivers", gates=["yard"])
    assert [visit(gate, analysis(), camera).reasons for camera in ("gate", "yard")] == [["wrong_gate"], []]


def test_a_visitor_pass_has_a_window_and_counts_passages_not_frames(any_gate):
    gate, start = (
        any_gate,
        any_gate.now.astimezone(any_gate.site.settings.time_zone).replace(tzinfo=None) + timedelta(minutes=10),
    )
    gate.add(PassRow(plate="XY9876", valid_from=start, valid_until=start + timedelta(hours=1), entries_left=2))
    assert visit(gate, analysis("XY9876")).reasons == ["not_yet_valid"]
    for _ in range(2):
        gate.wait(600)
        assert {gate.send(analysis("XY9876")).outcome for _ in range(3)} == {"allow"}
    assert visit(gate, analysis("XY9876")).reasons == ["pass_used_up"]
    gate.wait(3600)
    assert visit(gate, analysis("XY9876")).reasons == ["expired"]


def test_the_block_list_beats_a_registration_outlives_an_import_and_raises_one_alert(gate):
    gate.set(Webhook, "alarms", url="http://receiver.invalid", events=["alert.raised"])
    gate.add(BlockRow(plate="AB0123"))
    gate.register("AB0123", replace=True, blocked=False)
    answers = [gate.send(analysis()) for _ in range(3)]
    assert {(each.outcome, *each.alerts) for each in answers} == {("deny", "blocked")} and len(
        gate.stored(DeliveryRow)
    ) == 1


@pytest.mark.parametrize(
    ("mode", "outcome", "alerts"),
    [("off", "allow", []), ("flag", "allow", ["passback"]), ("deny", "deny", ["passback"])],
)
def test_anti_passback(gate, mode, outcome, alerts):
    gate.set(Gate, "gate", anti_passback=mode)
    gate.set(Camera, "out", gate="gate", direction="exit")
    assert [gate.send(analysis()).alerts for _ in range(2)] == [[], []]
    assert [row.plate for row in gate.stored(PresenceRow)] == ["AB0123"]
    again = visit(gate, analysis())
    assert (again.outcome, again.alerts) == (outcome, alerts)
    visit(gate, analysis(), "out")
    assert gate.stored(PresenceRow) == [] and visit(gate, analysis()).outcome == "allow"


def test_an_exit_is_free_by_default_and_recorded(gate):
    gate.set(Camera, "gate", direction="exit")
    gate.register("GH2345", **FULL, blocked=True)
    answers = [gate.send(each) for each in (analysis("GH2345"), *[analysis(None, vehicle=car(colour=BLUE))] * 3)]
    assert (gate.outcomes, gate.pulses, answers[0].alerts) == (["allow", "allow"], 2, ["blocked"])
    gate.set(Gate, "gate", free_exit=False)
    assert visit(gate, analysis("XY9876")).outcome == "deny"


def test_shadow_mode_decides_and_records_but_opens_nothing(gate):
    gate.set(Gate, "gate", shadow=True)
    assert visit(gate, analysis()).barrier == "shadow"
    assert gate.answer(gate.send(analysis("XY9876")), "allow").barrier == "shadow"
    assert (gate.outcomes, gate.pulses) == (["allow", "allow"], 0)


@pytest.mark.parametrize(
    ("model", "changes", "message"),
    [
        (Gate, {"shadwo": True}, "shadwo"),
        (Gate, {"hours": [{"start": "08:00Z", "end": "17:00"}]}, "no offset"),
        (Gate, {"barrier": {"url": "http://admin:hunter2@relay.invalid"}}, "must not hold"),
        (Gate, {"barrier": {"kind": "mqtt", "url": "mqtt://broker.invalid"}}, "topic"),
        (Camera, {"gate": "nowhere"}, "no gate named"),
        (Camera, {"lane": [{"x": 0, "y": 0}]}, "three points"),
        (Camera, {"lane": [{"x": 640, "y": 480}] * 3}, "Give 1 or less"),
        (Group, {"gates": ["nowhere"]}, "no gate named"),
        (Webhook, {"url": "file:///etc/passwd"}, "url"),
    ],
)
def test_a_bad_setting_is_refused_by_name(gate, model, changes, message):
    with pytest.raises(UserError, match=message) as refusal:
        gate.set(model, "gate", **changes)
    assert "hunter2" not in str(refusal.value)
