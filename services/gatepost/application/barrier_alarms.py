"""The step that raises and clears a gate's alarms by how its pulses fare."""

from datetime import datetime

from gatepost.application.alarms import clear_alarm, raise_alarm
from gatepost.domain.alarms import AlarmKind, Fault
from gatepost.outputs.barriers import NotSent, PulseFailed
from gatepost.storage.database import Transaction
from gatepost.storage.holds import held_gates


def note_pulse(transaction: Transaction, gate: str, failure: PulseFailed | None, now: datetime) -> None:
    """Call it for every pulse, with None for one that the relay took."""
    if failure and not isinstance(failure, NotSent):
        detail = f"{failure} Let vehicles through by hand. Once the relay is mended, open the gate once."
        raise_alarm(transaction, AlarmKind.BARRIER_FAILING, Fault(gate, detail, gate), now)
    if failure and gate in held_gates(transaction):
        detail = f"It is on, but its pulses fail, so the barrier may be shut. {failure} Open the barrier by hand."
        raise_alarm(transaction, AlarmKind.HOLD_FAILING, Fault(gate, detail, gate), now)
    if not failure:
        clear_alarm(transaction, AlarmKind.BARRIER_FAILING, gate, now)
        clear_alarm(transaction, AlarmKind.HOLD_FAILING, gate, now)
