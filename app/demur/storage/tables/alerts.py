"""Alerts: where they go, when they fire, which are firing, and the outbox."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Instant, created_now, key, owner, partial_index, word

# Ids are public, and a worker holds one between transactions, so none is given out twice.
_NEW_IDS = {"sqlite_autoincrement": True}


class AlertDestination(SQLModel, table=True):
    __tablename__ = "alert_destination"
    __table_args__ = (_NEW_IDS,)

    id: int = key()
    project_id: int = owner("project.id")
    name: str
    kind: str = word()
    url: str
    # Signing needs the secret itself, so it cannot be stored as a hash.
    secret: str | None = None


class AlertRule(SQLModel, table=True):
    __tablename__ = "alert_rule"
    __table_args__ = (_NEW_IDS,)

    id: int = key()
    project_id: int = owner("project.id")
    destination_id: int = owner("alert_destination.id")
    kind: str = word()
    source: str = word()
    agent: str | None = None
    environment: str | None = None
    threshold: float | None = None
    min_runs: int
    window_hours: int
    due_at: datetime = Field(sa_type=Instant, index=True)
    last_result: str | None = None


class AlertState(SQLModel, table=True):
    """An alert is firing for as long as its row exists."""

    __tablename__ = "alert_state"

    rule_id: int = owner("alert_rule.id", primary_key=True)
    # The kind of finding, for a rule that can fire for several at once; else empty.
    subject: str = Field(primary_key=True)
    since: datetime = Field(sa_type=Instant)


class AlertDelivery(SQLModel, table=True):
    """A message holds counts and the rule's own names, and never text from a run."""

    __tablename__ = "alert_delivery"
    __table_args__ = (
        partial_index("ix_alert_delivery_due", "due_at", where="due_at IS NOT NULL"),
        _NEW_IDS,
    )

    id: int = key()
    destination_id: int = owner("alert_destination.id", index=True)
    message_id: str
    message: dict[str, Any] = Field(sa_type=sa.JSON)
    attempts: int = 0
    # Null once it is delivered or given up.
    due_at: datetime | None = Field(default=None, sa_type=Instant)
    delivered_at: datetime | None = Field(default=None, sa_type=Instant)
    last_error: str | None = None
    created_at: datetime = created_now()
