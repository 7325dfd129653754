"""Pages, ingest and a golden import with a million short runs stored."""

import gzip
import re
from collections.abc import Iterable

import httpx2

from benchmarks.speed.client import connect, count_runs, expect, post_golden_items, post_runs
from benchmarks.speed.databases import Database, Databases, Postgres
from benchmarks.speed.pages import Visitor, milliseconds
from benchmarks.speed.report import Report
from benchmarks.speed.servers import Server, demur
from benchmarks.speed.traffic import Traffic
from benchmarks.speed.waits import other_writer

_LABELS, _MORE_RUNS = 200, 10_000


def measure(report: Report, databases: Databases, runs: int, jobs: Iterable[str]) -> None:
    filled = databases(f"runs_{runs}")
    _fill(filled, runs)
    report.add(f"Disk at {runs:,} runs, kB a run", filled.size() / 1000 / runs)
    # Not the stored runs' seed, which would post them again.
    traffic = Traffic(seed=1)
    with filled.copy() as database:
        for job in jobs:
            JOBS[job](report, database, traffic)


def _fill(database: Database, runs: int) -> None:
    """A database that is already filled is only migrated, and its background work finished."""
    with demur(database, background=True) as server, connect(server.port) as http:
        if not count_runs(http):
            traffic = Traffic()
            post_golden_items(http, traffic.golden)
            post_runs(http, traffic.batches(runs))
            visitor = Visitor(http, traffic)
            for _ in range(_LABELS):
                visitor.label_and_next()
        expect("runs", count_runs(http), runs)
        server.wait_until_idle()
    database.settle()


def _pages(report: Report, database: Database, traffic: Traffic) -> None:
    with demur(database) as server, connect(server.port) as http:
        expect("refusals in no topic", http.get("/api/v1/topics").json()["waiting"], 0)
        for page, visit in Visitor(http, traffic).pages.items():
            target = ("≤", 100 * _allowance(server)) if page == "Overview" else ()
            report.add(f"{page}, ms", milliseconds(server, visit), *target)
        report.add("The server's memory after those, MiB", server.mebibytes())
        report.add("Scripts on the Review screen, kB gzipped", _script_bytes(http) / 1000)


def _golden(report: Report, database: Database, traffic: Traffic) -> None:
    """Every item says the opposite now, so every matched run gets another verdict."""
    flipped = [item | {"answerable": not item["answerable"]} for item in traffic.golden]
    with demur(database, background=True) as server, connect(server.port) as http:
        server.wait_until_idle()
        before, spent = _golden_refusals(http, "true_refusal"), server.cpu_seconds()
        with other_writer(server, "default") as waits:
            post_golden_items(http, flipped)
        server.wait_until_idle()
        seconds = server.cpu_seconds() - spent
        expect("refusals that became false", _golden_refusals(http, "false_refusal"), before)
    target = 15 * _allowance(server)
    report.add("Importing golden items that change 5% of verdicts, s", seconds, "≤", target)
    report.add("… the slowest post meanwhile, s by the clock", max(waits), "≤", 1)


def _ingest(report: Report, database: Database, traffic: Traffic) -> None:
    batches = traffic.latest_batches(_MORE_RUNS)
    with demur(database) as server, connect(server.port) as http:
        before = count_runs(http)
        seconds = server.cost(post_runs, http, batches)
        expect("new runs", count_runs(http) - before, _MORE_RUNS)
    report.add("Storing a short run, ms", 1000 * seconds / _MORE_RUNS)


JOBS = {"pages": _pages, "golden": _golden, "ingest": _ingest}


def _allowance(server: Server) -> int:
    """Postgres may take twice the time."""
    return 2 if isinstance(server.database, Postgres) else 1


def _golden_refusals(http: httpx2.Client, verdict: str) -> int:
    filters = {"verdict": verdict, "verdict_source": "golden"}
    return int(http.get("/api/v1/metrics", params=filters).json()["runs"])


def _script_bytes(http: httpx2.Client) -> int:
    addresses = re.findall(r'<script[^>]* src="([^"]+)"', http.get("/review").text)
    return sum(len(gzip.compress(http.get(address).content)) for address in addresses)
