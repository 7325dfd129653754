"""Background threads, for work that is waiting in the database."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

# Does a little work, and says whether there was any.
Task = Callable[[], bool]

_IDLE_SECONDS = 1.0

logger = logging.getLogger(__name__)


@contextmanager
def working(tasks: Mapping[str, Task]) -> Iterator[None]:
    """A thread for each task, so that a slow one holds up no other. Work in hand is finished."""
    stop = threading.Event()
    threads = [
        threading.Thread(target=_work, args=(name, task, stop), name=name, daemon=True)
        for name, task in tasks.items()
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _work(name: str, task: Task, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            busy = task()
        except Exception:
            logger.exception("The background task %r failed, and will be tried again", name)
            busy = False
        if not busy:
            stop.wait(_IDLE_SECONDS)
