"""The queues of pulses and webhook messages. Each is added in the transaction that causes it."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import delete, update
from sqlmodel import col, select

from gatepost.domain.outbox import Delivery, Pulse
from gatepost.storage.database import Transaction
from gatepost.storage.tables import DeliveryRow, PulseRow


def add_pulse(transaction: Transaction, pulse: Pulse) -> None:
    transaction.add(PulseRow(**vars(pulse)))


def queued_pulses(transaction: Transaction) -> list[Pulse]:
    return [Pulse(**row.model_dump()) for row in transaction.exec(select(PulseRow))]


def claim_pulse(transaction: Transaction, pulse: UUID) -> bool:
    """Marks a pulse as being sent, and returns False if another replica did so first."""
    claim = update(PulseRow).where(col(PulseRow.id) == pulse, ~col(PulseRow.claimed)).values(claimed=True)
    return bool(transaction.exec(claim).rowcount)


def delete_pulse(transaction: Transaction, pulse: UUID) -> bool:
    """Takes a pulse off the queue, and returns False if another replica did so first."""
    return bool(transaction.exec(delete(PulseRow).where(col(PulseRow.id) == pulse)).rowcount)


def add_delivery(transaction: Transaction, delivery: Delivery) -> None:
    transaction.add(DeliveryRow(**vars(delivery)))


def webhooks_with_due_deliveries(transaction: Transaction, now: datetime) -> set[str]:
    return set(transaction.exec(select(DeliveryRow.webhook).where(DeliveryRow.due <= now).distinct()))


def next_delivery(transaction: Transaction, webhook: str, now: datetime) -> Delivery | None:
    """Returns the webhook's message that has been due for longest."""
    due = select(DeliveryRow).where(DeliveryRow.webhook == webhook, DeliveryRow.due <= now)
    row = transaction.exec(due.order_by("due").limit(1)).first()
    return Delivery(**row.model_dump()) if row else None


def lease_delivery(transaction: Transaction, delivery: UUID, now: datetime, until: datetime) -> bool:
    """Keeps other replicas from sending a message for a while, and returns False if one of them has it already."""
    lease = update(DeliveryRow).where(col(DeliveryRow.id) == delivery, col(DeliveryRow.due) <= now).values(due=until)
    return bool(transaction.exec(lease).rowcount)


def postpone_delivery(transaction: Transaction, delivery: Delivery, due: datetime) -> None:
    """Counts a failed attempt and sets the time of the next."""
    this = update(DeliveryRow).where(col(DeliveryRow.id) == delivery.id)
    transaction.exec(this.values(due=due, attempts=delivery.attempts + 1))


def delete_delivery(transaction: Transaction, delivery: UUID) -> None:
    transaction.exec(delete(DeliveryRow).where(col(DeliveryRow.id) == delivery))
