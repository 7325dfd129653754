"""What the samples cost an MLflow with SQLite and one worker, from an environment of its own."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.speed.client import connect, expect, post_traces
from benchmarks.speed.databases import SQLite
from benchmarks.speed.ingest import Cost
from benchmarks.speed.report import Report
from benchmarks.speed.samples import Sample
from benchmarks.speed.servers import Server, running

# It is slow enough that a part of each sample will do.
_SHARE = 4
_TRACES = "SELECT count(*) FROM trace_info"


def measure(report: Report, program: Path, samples: Sequence[Sample]) -> dict[str, Cost]:
    report.column, costs = "MLflow", {}
    with tempfile.TemporaryDirectory() as folder:
        database = SQLite(Path(folder, "mlflow.db"))
        command = [
            *("env", "MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true"),
            # Its job workers take no part in storing, and would count against it.
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false",
            *(str(program), "server", "--backend-store-uri", database.url, "--workers", "1"),
            *("--artifacts-destination", f"{folder}/artifacts"),
        ]
        with running(command, "/health", database, background=False) as server:
            for sample in samples:
                cost = costs[sample.name] = _cost(server, database, sample)
                report.add(f"{sample.name}: storing, ms", cost.milliseconds)
                report.add(f"{sample.name}: stored a second, by the clock", cost.rate)
                report.add(f"{sample.name}: disk, kB", cost.kilobytes)
    return costs


def _cost(server: Server, database: SQLite, sample: Sample) -> Cost:
    warm_up, *bodies = sample.as_traces(1 + len(sample.bodies) // _SHARE)
    runs = len(bodies) * sample.runs_each
    with connect(server.port) as http:
        http.headers["x-mlflow-experiment-id"] = "0"
        post_traces(http, [warm_up])
        size, stored, started = database.size(), database.value(_TRACES), time.perf_counter()
        seconds = server.cost(post_traces, http, bodies)
        wall_seconds = time.perf_counter() - started
    expect("new traces", database.value(_TRACES) - stored, runs)
    return Cost(runs, seconds, wall_seconds, database.size() - size)
