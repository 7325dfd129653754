"""Running the model in the background without slowing ingest."""

import sqlalchemy as sa

from demur.storage.store import Store
from demur.storage.tables import runs
from demur.storage.worker import Task

_MANY_ARRIVALS = 100
_TURNS_WHEN_BUSY = 15


class LowPriority:
    """While many runs arrive between two of its turns, the task takes only one turn in so many."""

    def __init__(self, store: Store, task: Task) -> None:
        self._store, self._task = store, task
        self._last_run_key: int | None = None
        self._skipped = 0

    def __call__(self) -> bool:
        with self._store.read() as session:
            last = session.scalar(sa.select(sa.func.max(runs.c.id))) or 0
        before, self._last_run_key = self._last_run_key, last
        is_busy = before is not None and last - before > _MANY_ARRIVALS
        self._skipped = (self._skipped + 1) % _TURNS_WHEN_BUSY if is_busy else 0
        return not self._skipped and self._task()
