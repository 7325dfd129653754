"""What a run of each shape costs to store, in processor time and on disk."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmarks.speed.client import JSON, PROTOBUF, connect, count_runs, expect, post_golden_items
from benchmarks.speed.databases import Database, Databases
from benchmarks.speed.report import Report
from benchmarks.speed.samples import Sample
from benchmarks.speed.servers import Server, demur


@dataclass(frozen=True)
class Cost:
    runs: int
    cpu_seconds: float
    wall_seconds: float
    disk_bytes: int

    @property
    def milliseconds(self) -> float:
        return 1000 * self.cpu_seconds / self.runs

    @property
    def rate(self) -> float:
        return self.runs / self.wall_seconds

    @property
    def kilobytes(self) -> float:
        return self.disk_bytes / 1000 / self.runs


def measure(
    report: Report, databases: Databases, samples: Sequence[Sample], mlflow: Mapping[str, Cost]
) -> None:
    storing = _costs(databases("storing"), samples, background=False)
    in_all = _costs(databases("in_all"), samples, background=True)
    for sample, stored, whole in zip(samples, storing, in_all, strict=True):
        name, target = sample.name, ("≤", sample.disk_target) if sample.disk_target else ()
        report.add(f"{name}: storing, ms", stored.milliseconds)
        report.add(f"{name}: stored a second, by the clock", stored.rate)
        report.add(f"{name}: with checks and topics, ms", whole.milliseconds)
        report.add(f"{name}: disk, kB", whole.kilobytes)
        share = 100 * whole.disk_bytes / sum(map(len, sample.bodies[1:]))
        report.add(f"{name}: disk, % of what was sent", share, *target)
        if other := mlflow.get(name):
            faster = other.milliseconds / stored.milliseconds
            report.add(f"{name}: times MLflow's rate", faster, "≥", 10)
            share = 100 * whole.kilobytes / other.kilobytes
            report.add(f"{name}: % of MLflow's disk", share, "≤", 50)


def _costs(database: Database, samples: Sequence[Sample], *, background: bool) -> list[Cost]:
    with demur(database, background=background) as server:
        return [_cost(server, f"shape-{n}", each) for n, each in enumerate(samples)]


def _cost(server: Server, project: str, sample: Sample) -> Cost:
    path, headers = ("/v1/traces", PROTOBUF) if sample.is_otlp else ("/api/v1/runs", JSON)
    warm_up, *bodies = sample.bodies
    with connect(server.port, project) as http:
        http.post(path, content=warm_up, headers=headers)
        if sample.golden:
            post_golden_items(http, sample.golden)
        server.wait_until_idle()
        server.database.settle()
        size, spent, started = server.database.size(), server.cpu_seconds(), time.perf_counter()
        for body in bodies:
            http.post(path, content=body, headers=headers)
        wall_seconds = time.perf_counter() - started
        server.wait_until_idle()
        cpu_seconds = server.cpu_seconds() - spent
        expect("runs", count_runs(http), len(sample.bodies) * sample.runs_each)
        if server.has_background:
            expect("unchecked runs", http.get("/api/v1/checks").json()["waiting"], 0)
            expect("runs in no topic", http.get("/api/v1/topics").json()["waiting"], 0)
    runs = len(bodies) * sample.runs_each
    return Cost(runs, cpu_seconds, wall_seconds, server.database.size() - size)
