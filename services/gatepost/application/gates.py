"""Use cases for opening a gate by hand and holding it open."""

from gatepost.application.alarms import clear_alarm
from gatepost.application.barrier_alarms import note_pulse
from gatepost.application.site import Site
from gatepost.domain.alarms import AlarmKind
from gatepost.domain.outbox import PULSE_LIFE, Pulse
from gatepost.domain.rules.site import Barrier, Gate
from gatepost.outputs.barriers import PulseFailed, send_pulse
from gatepost.platform.errors import Conflict
from gatepost.storage import holds
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction
from gatepost.storage.site_settings import get_setting


def _working_barrier(transaction: Transaction, name: str) -> Barrier:
    gate = get_setting(transaction, Gate, name)
    if gate.barrier is None:
        raise Conflict("This gate has no barrier set up.")
    if gate.shadow:
        raise Conflict("This gate is in shadow mode, so it opens nothing.")
    return gate.barrier


def open_gate(site: Site, gate: str, note: str, by: str) -> str | None:
    """Sends one pulse at once, and returns what went wrong, if anything.

    The request is audited before the pulse, so that no crash can hide it, and the result afterwards.
    """
    with site.transaction() as transaction:
        barrier = _working_barrier(transaction, gate)
        audit(transaction, by, "gate.open_requested", gate, note=note)
    failure = None
    try:
        send_pulse(barrier, Pulse(gate, site.clock() + PULSE_LIFE), PULSE_LIFE.total_seconds())
    except PulseFailed as error:
        failure = error
    with site.transaction() as transaction:
        if failure is None:
            audit(transaction, by, "gate.opened", gate, note=note)
        else:
            audit(transaction, by, "gate.open_failed", gate, str(failure))
        note_pulse(transaction, gate, failure, site.clock())
    return str(failure) if failure else None


def list_held_gates(site: Site) -> list[str]:
    with site.transaction() as transaction:
        return holds.held_gates(transaction)


def hold_gate_open(site: Site, gate: str, note: str, by: str) -> None:
    """Keeps a gate open, with one pulse after another, until it is released."""
    with site.transaction() as transaction:
        _working_barrier(transaction, gate)
        holds.save_hold(transaction, gate, site.clock())
        audit(transaction, by, "gate.held_open", gate, note=note)


def release_gate(site: Site, gate: str, by: str) -> None:
    with site.transaction() as transaction:
        get_setting(transaction, Gate, gate)
        if holds.delete_hold(transaction, gate):
            audit(transaction, by, "gate.released", gate)
            clear_alarm(transaction, AlarmKind.HOLD_FAILING, gate, site.clock())
