"""Prometheus metrics. A label is a method, a route's template or a status, never a user's text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from demur.storage.queue_stats import QueueStats

_SHARED = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)


class RequestMetrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        requests = Counter(
            "demur_requests",
            "Requests that were answered.",
            ["method", "route", "status"],
            registry=self._registry,
        )
        seconds = Histogram(
            "demur_request_duration_seconds",
            "From a request's headers to the end of its reply.",
            ["method", "route"],
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)

    def record(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests(method, route, status).inc()
        self._seconds(method, route).observe(seconds)

    def exposition(self, vitals: QueueStats | None, is_up: bool) -> bytes:
        """`vitals` is None while the database cannot be read."""
        requests = MultiProcessCollector(None) if _SHARED in os.environ else self._registry  # type: ignore[no-untyped-call]
        return generate_latest(requests) + generate_latest(_DatabaseCollector(vitals, is_up))


@dataclass(frozen=True)
class _DatabaseCollector:
    vitals: QueueStats | None
    is_up: bool

    def collect(self) -> Iterator[Metric]:
        vitals = self.vitals
        yield GaugeMetricFamily("demur_database_up", "Whether it reads and writes.", self.is_up)
        if vitals is None:
            return
        yield CounterMetricFamily("demur_runs_ingested", "Runs ever stored.", vitals.runs_ingested)
        backlog = GaugeMetricFamily("demur_backlog", "Work that is waiting.", labels=["kind"])
        for kind in ("unchecked_runs", "jobs", "undelivered_alerts"):
            backlog.add_metric([kind], getattr(vitals, kind))
        yield backlog


@contextmanager
def shared_by_workers() -> Iterator[None]:
    """Workers started in this block keep metrics in shared files, so each can report the total."""
    # Prefer memory: a write to a memory-mapped file on a full disk kills the process.
    memory = Path("/dev/shm")
    place = memory if os.access(memory, os.W_OK) else None
    with TemporaryDirectory(prefix="demur-metrics-", dir=place) as directory:
        os.environ[_SHARED] = directory
        try:
            yield
        finally:
            del os.environ[_SHARED]
