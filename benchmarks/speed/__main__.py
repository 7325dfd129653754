"""Speed, memory and size, over HTTP against a real server: `python -m benchmarks.speed`."""

import argparse
import gzip
import json
import re
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from benchmarks.speed import ingest, servers
from benchmarks.speed.client import Client, post_all
from benchmarks.speed.floor import floor_seconds
from benchmarks.speed.mlflow import mlflow_seconds
from benchmarks.speed.pages import Visitor
from benchmarks.speed.report import Report
from benchmarks.speed.servers import Databases, Server
from benchmarks.speed.traffic import BATCH, Traffic

_KINDS = {"SQLite": servers.sqlite, "Postgres": servers.postgres}
_MILLION = 1_000_000
_VISITS, _LABELS_A_SIZE, _SECONDS_UNDER_LOAD = 31, 100, 30


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.report, self.traffic = options, Report(), Traffic()
        self.sample = min(options.runs, 50_000)
        self.empty_rates: dict[str, float] = {}

    def run(self, kind: str) -> None:
        self.report.column = kind
        with _KINDS[kind](self.options.folder) as databases:
            self.empty_rates[kind] = self.ingest_when_empty(databases)
            database = self.grow(databases)
            if not self.options.no_files:
                self.export_and_import(database, databases.new())

    def ingest_when_empty(self, databases: Databases) -> float:
        add, batches = self.report.add, ingest.some_batches(self.traffic, self.sample)
        seconds = median(floor_seconds(batches, self.options.folder) for _ in range(3))
        floor = add("The floor, runs/s", self.sample / seconds)
        rate = add("Batched ingest, runs/s", self.median_rate(databases, batches))
        if "SQLite" in self.empty_rates:
            add("… against SQLite", rate / self.empty_rates["SQLite"], "≥", 0.5)
        elif self.report.column == "SQLite":
            add("… against the floor", rate / floor, "≥", 0.2)
            if program := self.options.mlflow:
                seconds = mlflow_seconds(program, batches[:7], self.options.folder)
                add("… against MLflow", rate / add("MLflow, runs/s", 7 * BATCH / seconds), "≥", 20)
        batches = ingest.some_batches(self.traffic, self.sample, with_outcome=False)
        detecting = add("Detecting the outcome, runs/s", self.median_rate(databases, batches))
        add("… against a given outcome", detecting / rate, "≥", 0.5)
        with servers.demur(databases.new()) as server:
            self.load_golden_set(server)
            singly = ingest.single_rate(server.port, self.traffic, self.sample // 10)
            add("Single posts from 16 clients, a second", singly, "≥", 500)
        return rate

    def median_rate(self, databases: Databases, batches: list[bytes]) -> float:
        rates = []
        for _ in range(self.options.repeats):
            with servers.demur(databases.new()) as server:
                self.load_golden_set(server)
                rates.append(ingest.batched_rate(server.port, batches))
        return median(rates)

    def grow(self, databases: Databases) -> str:
        """Ten times the runs over the same days, again and again, with labels at each size."""
        database, size = databases.new(), 10_000
        earlier: dict[str, float] = {}
        with servers.demur(database) as server:
            self.load_golden_set(server)
            while size <= self.options.runs:
                missing = size - ingest.counted_runs(server.port)
                post_all(server.port, ingest.RUNS, self.traffic.batches(missing), ingest.CLIENTS)
                databases.settle(database)
                earlier = self.visit_pages(server, size, earlier)
                if size == min(self.options.runs, _MILLION):
                    self.report.add("Disk, bytes a run", databases.size(database) / size, "<", 2000)
                    self.work_at_size(server, size)
                size *= 10
        starts = []
        for _ in range(5):
            with servers.demur(database) as server:
                time.sleep(2)
                starts.append((server.seconds_to_start, server.mebibytes()))
        self.report.add("Start to healthy, s", median(start for start, _ in starts), "<", 2)
        self.report.add("Idle memory, MiB", median(memory for _, memory in starts), "<", 150)
        return database

    def visit_pages(self, server: Server, size: int, earlier: dict[str, float]) -> dict[str, float]:
        with Client(server.port) as client:
            visitor, medians = Visitor(client, self.traffic), {}
            for _ in range(_LABELS_A_SIZE):
                visitor.label_and_next()
            for page in visitor.pages:
                took = medians[page] = median(visitor.milliseconds(page) for _ in range(_VISITS))
                limit = 100 if size <= _MILLION else 250
                self.report.add(f"{page} at {size:,} runs, ms", took, "<", limit)
                if earlier:
                    self.report.add(f"{page} at {size:,}, growth", took / earlier[page], "≤", 2)
            if not earlier:
                self.report.add("Review's scripts, kB gzipped", _scripts(client) / 1000, "<", 50)
        return medians

    def work_at_size(self, server: Server, size: int) -> None:
        add, port, traffic = self.report.add, server.port, self.traffic
        batches = ingest.some_batches(traffic, self.sample)
        rate = add(f"Ingest at {size:,} runs, runs/s", ingest.batched_rate(port, batches))
        add("… against an empty database", rate / self.empty_rates[self.report.column], "≥", 0.6)
        with (
            ingest.ingesting(port, traffic, rate / 2, _SECONDS_UNDER_LOAD),
            Client(port) as client,
        ):
            deadline, visitor = time.monotonic() + _SECONDS_UNDER_LOAD, Visitor(client, traffic)
            times: dict[str, list[float]] = {page: [] for page in visitor.pages}
            while time.monotonic() < deadline:
                for page, its in times.items():
                    its.append(visitor.milliseconds(page))
                    time.sleep(0.05)
        for page, its in times.items():
            p95 = quantiles(its, n=20, method="inclusive")[-1]
            add(f"{page} beside ingest at half speed, p95 ms", p95, "<", 300)
        # Every item says the opposite now, so every matched run gets another verdict.
        flipped = [item | {"answerable": not item["answerable"]} for item in traffic.golden]
        with ingest.ingesting(port, traffic, 500, 120) as waits:
            add("Importing 10,000 golden items, s", self.load_golden_set(server, flipped), "<", 10)
        add("… the slowest batch of runs meanwhile, s", max(waits))

    def load_golden_set(self, server: Server, items: object = None) -> float:
        body = json.dumps(items or self.traffic.golden).encode()
        return post_all(server.port, "/api/v1/golden-sets/speed/items", [body], 1)

    def export_and_import(self, full: str, empty: str) -> None:
        with tempfile.TemporaryDirectory(dir=self.options.folder) as folder:
            file = f"{folder}/runs.jsonl"
            peak = servers.peak_mebibytes("export", "--output", file, "--database", full)
            self.report.add("Exporting every run, peak MiB", peak, "<", 300)
            with Path(file).open("w") as lines:
                for number in range(count := min(self.options.runs, _MILLION)):
                    print(json.dumps(self.traffic.run(number / count)), file=lines)
            peak = servers.peak_mebibytes("import", file, "--database", empty)
            self.report.add(f"Importing {count:,} runs, peak MiB", peak, "<", 300)


def _scripts(client: Client) -> int:
    addresses = re.findall(r'<script[^>]* src="([^"]+)"', client.get("/review").decode())
    return sum(len(gzip.compress(client.get(address))) for address in addresses)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    sizes = [10**power for power in range(4, 8)]
    parser.add_argument("--runs", type=int, choices=sizes, default=_MILLION, help="largest size")
    parser.add_argument("--database", choices=_KINDS, action="append", help="default: both")
    parser.add_argument("--repeats", type=int, default=3, help="of each rate when empty")
    parser.add_argument("--no-files", action="store_true", help="leave out export and import")
    parser.add_argument("--mlflow", type=Path, metavar="PROGRAM", help="an `mlflow` to compare")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()), help="on disk")
    benchmark = Benchmark(parser.parse_args())
    for kind in benchmark.options.database or _KINDS:
        benchmark.run(kind)
    print(benchmark.report.table())


if __name__ == "__main__":
    main()
