"""Pruning in the background. Replicas need not agree on who does it: a repeat finds nothing."""

import time
from collections.abc import Callable, Iterator

from demur.storage.store import Store
from demur.upkeep.prune import Pruning

_FIRST_AFTER_SECONDS = 60
# A pass rewrites SQLite's search index, and retention is counted in days.
_EVERY_SECONDS = 6 * 3600
_RETRY_AFTER_SECONDS = 300


class PruningTask:
    """A `Task` that takes one step of a pass at each call."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock = store, clock
        self._due = clock() + _FIRST_AFTER_SECONDS
        self._steps: Iterator[None] | None = None

    def __call__(self) -> bool:
        if self._steps is None and self._clock() < self._due:
            return False
        # Assume failure first, so that a step that raises ends the pass and is soon retried.
        steps, self._steps = self._steps or Pruning(self._store).steps(), None
        self._due = self._clock() + _RETRY_AFTER_SECONDS
        for _ in steps:
            self._steps = steps
            return True
        self._due = self._clock() + _EVERY_SECONDS
        return False
