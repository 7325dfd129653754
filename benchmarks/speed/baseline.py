"""Storing short runs, against another checkout of demur, such as the last release."""

from pathlib import Path

from benchmarks.speed.client import connect, count_runs, expect, post_golden_items, post_runs
from benchmarks.speed.databases import Databases
from benchmarks.speed.report import Report
from benchmarks.speed.servers import Server, demur
from benchmarks.speed.traffic import Traffic

_RUNS = 20_000


def measure(report: Report, databases: Databases, checkout: Path) -> None:
    """The two servers take each batch in turn, so a machine that slows down slows both."""
    traffic = Traffic()
    with demur(databases("ours")) as ours, demur(databases("theirs"), checkout=checkout) as theirs:
        seconds = dict.fromkeys((ours, theirs), 0.0)
        for server in seconds:
            with connect(server.port) as http:
                post_golden_items(http, traffic.golden)
        for batch in traffic.latest_batches(_RUNS):
            for server in seconds:
                seconds[server] += _cost(server, batch)
        for server in seconds:
            with connect(server.port) as http:
                expect("runs", count_runs(http), _RUNS)
    report.add("Storing a short run, ms", 1000 * seconds[ours] / _RUNS)
    report.add("… in the other checkout, ms", 1000 * seconds[theirs] / _RUNS)
    report.add("… % of the other's rate", 100 * seconds[theirs] / seconds[ours], "≥", 90)


def _cost(server: Server, batch: object) -> float:
    with connect(server.port) as http:
        return server.cost(post_runs, http, [batch])
