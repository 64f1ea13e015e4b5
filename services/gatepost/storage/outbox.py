"""The queues of pulses and messages. Each is added in the transaction that causes it."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import delete, update
from sqlmodel import col, select

from gatepost.domain.outbox import Delivery, Pulse, Receiver
from gatepost.storage.alarm_tables import PaceRow
from gatepost.storage.database import Transaction
from gatepost.storage.prepared import insert_unless_present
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
    kind, name = delivery.receiver
    transaction.add(DeliveryRow(id=delivery.id, kind=kind, receiver=name, body=delivery.body, due=delivery.due))


def receivers_with_due_deliveries(transaction: Transaction, now: datetime) -> list[Receiver]:
    due = select(DeliveryRow.kind, DeliveryRow.receiver).where(DeliveryRow.due <= now)
    return [Receiver._make(row) for row in transaction.exec(due.distinct())]


def due_deliveries(transaction: Transaction, receiver: Receiver, now: datetime, limit: int) -> list[Delivery]:
    """Returns the receiver's messages that have been due for longest."""
    own = select(DeliveryRow).where(DeliveryRow.kind == receiver.kind, DeliveryRow.receiver == receiver.name)
    rows = transaction.exec(own.where(DeliveryRow.due <= now).order_by("due").limit(limit))
    return [Delivery(receiver, row.body, row.due, row.attempts, row.id) for row in rows]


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


def delete_deliveries(transaction: Transaction, receiver: Receiver) -> None:
    """Deletes all that is kept for a receiver."""
    own = col(DeliveryRow.kind) == receiver.kind, col(DeliveryRow.receiver) == receiver.name
    transaction.exec(delete(DeliveryRow).where(*own))
    if receiver.kind == "channel":
        transaction.exec(delete(PaceRow).where(col(PaceRow.channel) == receiver.name))


def lock_pace(transaction: Transaction, channel: str, now: datetime, longest: timedelta) -> timedelta:
    """Locks a channel until the transaction ends, and returns how much rest it needs."""
    insert_unless_present(transaction, PaceRow(channel=channel, rested=now))
    row = transaction.get_one(PaceRow, channel, with_for_update=True)
    row.rested = min(row.rested, now + longest)  # Our clock may have been set back.
    return max(row.rested - now, timedelta())


def set_pace(transaction: Transaction, channel: str, rested: datetime) -> None:
    transaction.get_one(PaceRow, channel).rested = rested
