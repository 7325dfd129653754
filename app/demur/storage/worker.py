"""The background thread that does queued jobs."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from demur.storage.jobs import Handlers, do_next
from demur.storage.store import Store

_IDLE_SECONDS = 1.0

logger = logging.getLogger(__name__)


@contextmanager
def working(store: Store, handlers: Handlers) -> Iterator[None]:
    """Do jobs until the block ends, then let the job in hand finish."""
    stop = threading.Event()
    thread = threading.Thread(target=_work, args=(store, handlers, stop), name="jobs", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _work(store: Store, handlers: Handlers, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            busy = do_next(store, handlers)
        except Exception:
            logger.exception("The job queue could not be read")
            busy = False
        if not busy:
            stop.wait(_IDLE_SECONDS)
