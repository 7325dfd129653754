"""Background threads, for work that is waiting in the database."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from demur.storage.outages import outage_behind, report_outage

# Does a little work, and says whether there was any.
Task = Callable[[], bool]

_IDLE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 60.0
# At shutdown, work that takes longer is abandoned. Another process will pick it up.
_FINISH_SECONDS = 10.0

logger = logging.getLogger(__name__)


@contextmanager
def run_workers(tasks: Mapping[str, Task]) -> Iterator[None]:
    """A thread for each task, so that a slow one holds up no other. Current work is finished."""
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
        deadline = time.monotonic() + _FINISH_SECONDS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))


def _work(name: str, task: Task, stop: threading.Event) -> None:
    pause = _IDLE_SECONDS
    while not stop.is_set():
        try:
            busy, pause = task(), _IDLE_SECONDS
        except Exception as error:
            busy = False
            if outage := outage_behind(error):
                report_outage(outage)
            else:
                logger.exception("The background task %r failed, and will be tried again", name)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        if not busy:
            stop.wait(pause)
