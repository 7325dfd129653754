"""Messages wait in the database until they are delivered. No transaction is open during a call."""

import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import urlencode

import sqlalchemy as sa

from demur.alerts.delivery import Sender
from demur.alerts.destinations import find_destination
from demur.alerts.late_text import completed
from demur.alerts.messages import Message, new_message
from demur.rules.instants import now
from demur.settings import Settings
from demur.storage.jobs import claim_next
from demur.storage.store import ProjectStore, Store, Tx
from demur.storage.tables import (
    AlertDelivery,
    AlertDestination,
    Project,
    alert_deliveries,
    alert_destinations,
)

# The wait after each failure: about a day in all.
_WAITS_SECONDS = (2, 10, 60, 300, 900, 1800, *[3600] * 23)
# If a process dies while it is sending, another tries again after this time.
_LEASE = timedelta(minutes=1)


@dataclass(frozen=True)
class Delivery:
    id: str
    destination_id: int
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    last_error: str | None
    created_at: datetime
    next_attempt_at: datetime | None
    message: Message


def enqueue(tx: Tx, destination_id: int, message: Message, at: datetime) -> None:
    tx.session.add(_new_delivery(destination_id, message, due_at=at))


def deliver_next(store: Store, sender: Sender, at: datetime | None = None) -> bool:
    """Make one attempt at a message that is due, if there is one."""
    if (claimed := _claim(store, at or now())) is None:
        return False
    destination, delivery = claimed
    with store.read() as session:
        tx = Tx(session, session.get_one(Project, destination.project_id))
        # The row is detached, so this is not stored.
        delivery.message = completed(tx, delivery.message)
    error = sender.send(destination, delivery)
    finished = at or now()
    result: dict[str, object] = {"last_error": error, "due_at": None}
    if error is None:
        result["delivered_at"] = finished
    elif delivery.attempts <= len(_WAITS_SECONDS):
        result["due_at"] = finished + timedelta(seconds=_WAITS_SECONDS[delivery.attempts - 1])
    # An attempt that outlasted its lease must not undo the result of a later one.
    ours = alert_deliveries.c.id == delivery.id, alert_deliveries.c.attempts == delivery.attempts
    with store.write() as session:
        session.execute(sa.update(alert_deliveries).where(*ours).values(result))
    return True


def send_test(project: ProjectStore, destination_id: int, settings: Settings) -> Delivery:
    """One attempt, made at once, so that whoever asked sees how it went."""
    with project.read() as tx:
        destination = find_destination(tx, destination_id)
    message = new_message(
        "test",
        now(),
        title=f"Test: alerts from demur ({project.name})",
        text=f"Alerts sent to {destination.name} arrive here.",
        url=f"{settings.address()}/runs?{urlencode({'project': project.name})}",
        project=project.name,
    )
    delivery = _new_delivery(destination_id, message, due_at=None)
    delivery.attempts = 1
    delivery.last_error = Sender(settings.alert_networks).send(destination, delivery)
    delivery.delivered_at = None if delivery.last_error else now()
    with project.write() as tx:
        find_destination(tx, destination_id)
        tx.session.add(delivery)
    return _view(delivery)


def list_deliveries(tx: Tx, limit: int) -> list[Delivery]:
    """The newest first."""
    query = sa.select(AlertDelivery).join(alert_destinations)
    query = query.where(alert_destinations.c.project_id == tx.project.id)
    return list(map(_view, tx.values(query.order_by(alert_deliveries.c.id.desc()).limit(limit))))


def _claim(store: Store, at: datetime) -> tuple[AlertDestination, AlertDelivery] | None:
    # A destination gets its messages in order, so "resolved" never overtakes "firing".
    first_in_line = (
        sa.select(sa.func.min(alert_deliveries.c.id))
        .where(alert_deliveries.c.due_at.is_not(None))
        .group_by(alert_deliveries.c.destination_id)
        .correlate(None)
    )
    due = sa.select(AlertDelivery).order_by(alert_deliveries.c.due_at)
    due = due.where(alert_deliveries.c.due_at <= at, alert_deliveries.c.id.in_(first_in_line))
    with claim_next(store, due) as claim:
        if claim is None:
            return None
        session, delivery = claim
        delivery.attempts += 1
        delivery.due_at = at + _LEASE
        return session.get_one(AlertDestination, delivery.destination_id), delivery


def _new_delivery(destination_id: int, message: Message, due_at: datetime | None) -> AlertDelivery:
    message_id = f"msg_{uuid.uuid4().hex}"
    return AlertDelivery(
        destination_id=destination_id, message_id=message_id, message=message, due_at=due_at
    )


def _view(row: AlertDelivery) -> Delivery:
    return Delivery(
        id=row.message_id,
        destination_id=row.destination_id,
        status="delivered" if row.delivered_at else "pending" if row.due_at else "failed",
        attempts=row.attempts,
        last_error=row.last_error,
        created_at=row.created_at,
        next_attempt_at=row.due_at,
        message=row.message,
    )
