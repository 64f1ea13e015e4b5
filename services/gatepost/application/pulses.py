"""Use cases for sending queued pulses. Each is claimed first, so a crash may lose a pulse but never repeats one."""

import logging
from dataclasses import replace
from datetime import timedelta

from gatepost.application.site import Site
from gatepost.application.webhooks import announce
from gatepost.domain.decision import BarrierState
from gatepost.domain.outbox import PULSE_LIFE, Pulse
from gatepost.domain.rules.site import Gate
from gatepost.outputs.barriers import PulseFailed, send_pulse
from gatepost.platform import metrics
from gatepost.storage import outbox
from gatepost.storage.decisions import find_record, update_record
from gatepost.storage.holds import claim_due_holds
from gatepost.storage.site_settings import find_setting

log = logging.getLogger(__name__)
HOLD_SECONDS = 10
"""The length of each pulse to a gate that is held open. Chosen by judgement."""
RENEW_EVERY = timedelta(seconds=3)
"""How often a held gate gets a new pulse, so that one or two can be lost. Chosen by judgement."""
ABANDONED_AFTER = timedelta(seconds=15)
"""How long after its expiry a claimed pulse is taken to have died with its sender. Chosen by judgement."""


def claim_pulses(site: Site) -> list[Pulse]:
    """Returns the pulses that this replica is to send. It also renews holds and fails abandoned pulses."""
    now = site.clock()
    with site.transaction() as transaction:
        for gate in claim_due_holds(transaction, now, now + RENEW_EVERY):
            outbox.add_pulse(transaction, Pulse(gate, now + PULSE_LIFE, seconds=HOLD_SECONDS))
        pulses = outbox.queued_pulses(transaction)
        claimed = [pulse for pulse in pulses if not pulse.claimed and outbox.claim_pulse(transaction, pulse.id)]
    for pulse in pulses:
        if pulse.claimed and now > pulse.expires + ABANDONED_AFTER:
            _record_result(site, pulse, "Gatepost stopped while it sent the pulse, so the barrier may not have opened.")
    return claimed


def deliver_pulse(site: Site, pulse: Pulse) -> None:
    """Sends a claimed pulse and records how it went."""
    with site.transaction() as transaction:
        gate = find_setting(transaction, Gate, pulse.gate)
    try:
        if gate is None or gate.barrier is None or gate.shadow:
            raise PulseFailed("The gate no longer opens a barrier.")
        send_pulse(gate.barrier, pulse, (pulse.expires - site.clock()).total_seconds())
    except PulseFailed as error:
        _record_result(site, pulse, str(error))
    else:
        _record_result(site, pulse, None)


def _record_result(site: Site, pulse: Pulse, error: str | None) -> None:
    with site.transaction() as transaction:
        if not outbox.delete_pulse(transaction, pulse.id):
            return
        metrics.PULSES.labels(pulse.gate, "failed" if error else "opened").inc()
        record = None
        if pulse.decision and (old := find_record(transaction, pulse.decision)):
            record = replace(old, barrier=BarrierState.FAILED if error else BarrierState.OPENED, barrier_error=error)
            update_record(transaction, old, record)
        if error:
            log.error("Gate %s: %s", pulse.gate, error)
            subject = record or {"gate": pulse.gate, "barrier_error": error}
            announce(transaction, "barrier.failed", subject, site.clock())
