"""Counts of ingested runs and waiting work, over all projects. No whole table is scanned."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.storage.dialect import is_postgres
from demur.storage.tables import alert_deliveries, jobs, runs

_MOST_COUNTED = 1_000_000


@dataclass(frozen=True)
class QueueStats:
    runs_ingested: int
    unchecked_runs: int
    jobs: int
    undelivered_alerts: int


def read_queue_stats(session: Session) -> QueueStats:
    def count(waiting: sa.Select[int]) -> int:
        bounded = waiting.limit(_MOST_COUNTED).subquery()
        return session.scalar(sa.select(sa.func.count()).select_from(bounded)) or 0

    # Spelled and ordered as the partial index is, so that both databases use it.
    unchecked = sa.select(runs.c.id).where(sa.text("NOT checked"))
    return QueueStats(
        _keys_given_to_runs(session),
        count(unchecked.order_by(runs.c.project_id, runs.c.id)),
        count(sa.select(jobs.c.id)),
        count(sa.select(alert_deliveries.c.id).where(alert_deliveries.c.due_at.is_not(None))),
    )


def _keys_given_to_runs(session: Session) -> int:
    """Every run takes the next key, however it was stored, and none is reused."""
    query = "SELECT seq FROM sqlite_sequence WHERE name = 'run'"
    if is_postgres(session):
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence('run', 'id'))"
    return session.scalar(sa.text(query)) or 0
