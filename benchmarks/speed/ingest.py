"""How fast runs go in. Bodies are made before the clock starts, and counted after it stops."""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

from benchmarks.speed.client import Client, post_all
from benchmarks.speed.traffic import BATCH, Traffic

RUNS = "/api/v1/runs"
CLIENTS = 3
# Rates are measured on a stretch of traffic that is as dense as a million runs in the 90 days.
_DENSITY = 1_000_000


def some_batches(traffic: Traffic, runs: int, *, with_outcome: bool = True) -> list[bytes]:
    return list(islice(traffic.batches(_DENSITY, with_outcome=with_outcome), runs // BATCH))


def batched_rate(port: int, batches: Sequence[bytes]) -> float:
    return _rate(port, batches, CLIENTS, len(batches) * BATCH)


def single_rate(port: int, traffic: Traffic, runs: int) -> float:
    bodies = [json.dumps(traffic.run(n / _DENSITY)).encode() for n in range(runs)]
    return _rate(port, bodies, 16, runs)


def _rate(port: int, bodies: Sequence[bytes], clients: int, runs: int) -> float:
    before = counted_runs(port)
    seconds = post_all(port, RUNS, bodies, clients)
    if (arrived := counted_runs(port) - before) != runs:
        raise RuntimeError(f"{runs:,} runs were acknowledged, and the figures show {arrived:,}")
    return runs / seconds


def counted_runs(port: int) -> int:
    with Client(port) as client:
        return int(client.json("/api/v1/metrics")["runs"])


@contextmanager
def ingesting(port: int, traffic: Traffic, rate: float, seconds: float) -> Iterator[list[float]]:
    """Post at a steady rate, for at most so long. Yields how long each batch has taken."""
    batches = some_batches(traffic, int(rate * seconds))
    stop, started, waits = threading.Event(), time.perf_counter(), []

    def post(first: int) -> None:
        with Client(port) as client:
            for number in range(first, len(batches), CLIENTS):
                if stop.wait(started + number * BATCH / rate - time.perf_counter()):
                    return
                sent = time.perf_counter()
                client.post(RUNS, batches[number])
                waits.append(time.perf_counter() - sent)

    with ThreadPoolExecutor(CLIENTS) as pool:
        posting = [pool.submit(post, first) for first in range(CLIENTS)]
        try:
            yield waits
        finally:
            stop.set()
        for each in posting:
            each.result()
