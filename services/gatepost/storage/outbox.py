"""Pulses and webhook messages, queued in the transaction that causes them."""

import json
from datetime import datetime, timedelta

from sqlmodel import Session

from gatepost.domain.decision import BarrierState
from gatepost.domain.rules.site import Event, Gate, Webhook
from gatepost.storage.decisions import as_decision
from gatepost.storage.site_settings import all_settings
from gatepost.storage.tables import DecisionRow, DeliveryRow, PulseRow

PULSE_LIFE = timedelta(seconds=3)


def queue_pulse(session: Session, row: DecisionRow, gate: Gate, now: datetime) -> None:
    if gate.shadow:
        row.barrier = BarrierState.SHADOW
    elif gate.barrier:
        row.barrier = BarrierState.WAITING
        session.add(PulseRow(gate=row.gate, decision=row.id, expires=now + PULSE_LIFE))


def announce(session: Session, event: Event, subject: DecisionRow | dict[str, str], now: datetime) -> None:
    for name, webhook in all_settings(session, Webhook).items():
        if event in webhook.events:
            data = as_decision(subject).model_dump(mode="json") if isinstance(subject, DecisionRow) else subject
            body = json.dumps({"type": event, "timestamp": now.isoformat(), "data": data})
            session.add(DeliveryRow(webhook=name, body=body, due=now))
