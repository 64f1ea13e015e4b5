"""Sends queued pulses. Each is claimed before it is sent, so a crash may lose one but never repeats it."""

import logging
from datetime import timedelta

from sqlalchemy import delete, update
from sqlmodel import col, select

from gatepost.application.service import DecisionService
from gatepost.domain.decision import BarrierState
from gatepost.domain.rules.site import Gate
from gatepost.outputs.barriers import PulseFailed, send_pulse
from gatepost.platform import metrics
from gatepost.storage.outbox import PULSE_LIFE, announce
from gatepost.storage.site_settings import find_setting
from gatepost.storage.tables import DecisionRow, HoldRow, PulseRow

log = logging.getLogger(__name__)
HOLD_SECONDS, RENEW_EVERY = 10, timedelta(seconds=3)
ABANDONED_AFTER = timedelta(seconds=15)


def claim_pulses(service: DecisionService) -> list[PulseRow]:
    now, claimed = service.clock(), []
    with service.database.transaction() as session:
        for gate in session.exec(select(HoldRow.gate).where(HoldRow.renew_at <= now)).all():
            renew = update(HoldRow).where(col(HoldRow.gate) == gate, col(HoldRow.renew_at) <= now)
            if session.exec(renew.values(renew_at=now + RENEW_EVERY)).rowcount:
                session.add(PulseRow(gate=gate, expires=now + PULSE_LIFE, seconds=HOLD_SECONDS))
        pulses = session.exec(select(PulseRow)).all()
        session.expunge_all()
        for pulse in pulses:
            claim = update(PulseRow).where(col(PulseRow.id) == pulse.id, ~col(PulseRow.claimed)).values(claimed=True)
            if not pulse.claimed and session.exec(claim).rowcount:
                claimed.append(pulse)
    for pulse in pulses:
        if pulse.claimed and now > pulse.expires + ABANDONED_AFTER:
            _finish(service, pulse, "Gatepost stopped while it sent the pulse, so the barrier may not have opened.")
    return claimed


def deliver_pulse(service: DecisionService, pulse: PulseRow) -> None:
    with service.database.transaction() as session:
        gate = find_setting(session, Gate, pulse.gate)
    try:
        if gate is None or gate.barrier is None or gate.shadow:
            raise PulseFailed("The gate no longer opens a barrier.")
        send_pulse(gate.barrier, pulse, (pulse.expires - service.clock()).total_seconds())
    except PulseFailed as error:
        _finish(service, pulse, str(error))
    else:
        _finish(service, pulse, None)


def _finish(service: DecisionService, pulse: PulseRow, error: str | None) -> None:
    with service.database.transaction() as session:
        if not session.exec(delete(PulseRow).where(col(PulseRow.id) == pulse.id)).rowcount:
            return
        metrics.PULSES.labels(pulse.gate, "failed" if error else "opened").inc()
        row = session.get(DecisionRow, pulse.decision) if pulse.decision else None
        if row:
            row.barrier, row.barrier_error = BarrierState.FAILED if error else BarrierState.OPENED, error
        if error:
            log.error("Gate %s: %s", pulse.gate, error)
            announce(session, "barrier.failed", row or {"gate": pulse.gate, "barrier_error": error}, service.clock())
