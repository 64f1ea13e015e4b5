from datetime import datetime

from support.analyses import analysis

from gatepost.domain.rules.site import Camera, Gate


def test_an_unknown_plate_is_still_denied_for_any_other_reason_and_never_outweighed(gate):
    gate.set(Camera, "close", gate="gate")
    gate.set(Gate, "gate", unknown_plates="review")
    gate.register("OLD1234", valid_until=datetime.fromisoformat("2020-01-01"))
    both = gate.together(gate=analysis("AB0123"), close=analysis("VAN1234"))
    assert "allow" not in [each.outcome for each in both] and gate.pulses == 0
    assert gate.together(gate=analysis("OLD1234"))[0].outcome == "deny"
    (van,) = gate.together(gate=analysis("VAN5678"))
    assert (van.outcome, van.reasons, gate.answer(van, "allow").barrier) == ("review", ["plate_unknown"], "waiting")
    gate.set(Gate, "gate", hours=[{"start": "01:00", "end": "02:00"}])
    assert gate.together(gate=analysis("XYZ9999"))[0].outcome == "deny"
