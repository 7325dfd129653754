"""Rows that nothing needs any more, and that would otherwise pile up without end."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from demur.queries.conditions import Condition
from demur.storage.store import Store
from demur.storage.tables import alert_deliveries, join_links, sign_in_attempts, sign_ins, spans

_ROWS_A_TRANSACTION = 500
_SPANS_KEPT = timedelta(days=7)
_ATTEMPTS_KEPT = timedelta(days=1)
_DELIVERIES_KEPT = timedelta(days=90)


@dataclass(frozen=True)
class Leftovers:
    table: sa.Table
    which: Condition

    def count(self, store: Store) -> int:
        query = sa.select(sa.func.count()).select_from(self.table).where(self.which)
        with store.read() as session:
            return session.execute(query).scalar_one()

    def delete(self, store: Store) -> Iterator[int]:
        """Yields after each transaction how many rows it deleted."""
        key = list(self.table.primary_key)
        some = sa.select(*key).where(self.which).limit(_ROWS_A_TRANSACTION)
        # Waiting for a locked row could deadlock, so it is left for the next pass.
        free = sa.tuple_(*key).in_(some.with_for_update(skip_locked=True).correlate(None))
        deleted = _ROWS_A_TRANSACTION
        while deleted == _ROWS_A_TRANSACTION:
            with store.write() as session:
                deleted = session.connection().execute(sa.delete(self.table).where(free)).rowcount
            yield deleted


def stray_spans(project_id: int, at: datetime, *cutoffs: datetime | None) -> Leftovers:
    """Spans of traces that made no run. They hold text, so the shortest retention applies."""
    cutoff = max([at - _SPANS_KEPT, *filter(None, cutoffs)])
    stray = (spans.c.project_id == project_id) & spans.c.run_id.is_(None)
    return Leftovers(spans, stray & (spans.c.received_at < cutoff))


def of_no_project(at: datetime) -> dict[str, Leftovers]:
    finished = alert_deliveries.c.due_at.is_(None)
    return {
        "sign_ins": Leftovers(sign_ins, sign_ins.c.expires_at < at),
        "sign_in_attempts": Leftovers(
            sign_in_attempts, sign_in_attempts.c.created_at < at - _ATTEMPTS_KEPT
        ),
        "join_links": Leftovers(join_links, join_links.c.expires_at < at),
        "alert_deliveries": Leftovers(
            alert_deliveries, finished & (alert_deliveries.c.created_at < at - _DELIVERIES_KEPT)
        ),
    }
