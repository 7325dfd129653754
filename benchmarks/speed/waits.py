"""How long one request keeps the others from writing."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.speed.client import connect, post_runs
from benchmarks.speed.servers import Server

_PAUSE_SECONDS = 0.25


@contextmanager
def other_writer(server: Server, project: str = "other") -> Iterator[list[float]]:
    """Post one small run after another. Yields how many seconds each has taken."""
    stop = threading.Event()
    waits: list[float] = []

    def post() -> None:
        with connect(server.port, project) as http:
            while not (waits and stop.wait(_PAUSE_SECONDS)):
                started = time.perf_counter()
                post_runs(http, [{"input": "Are you open?", "outcome": "answered"}])
                waits.append(time.perf_counter() - started)

    with ThreadPoolExecutor(1) as pool:
        posting = pool.submit(post)
        try:
            yield waits
        finally:
            stop.set()
        posting.result()
