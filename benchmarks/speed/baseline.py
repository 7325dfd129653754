"""Storing short runs, against another checkout of demur, such as the last release."""

from pathlib import Path

from benchmarks.speed.client import connect, count_runs, expect, post_golden_items, post_runs
from benchmarks.speed.databases import Databases
from benchmarks.speed.report import Report
from benchmarks.speed.servers import demur
from benchmarks.speed.traffic import Traffic

_RUNS = 20_000


def measure(report: Report, databases: Databases, checkout: Path) -> None:
    """The two servers take each batch in turn, so a machine that slows down slows both."""
    traffic = Traffic()
    warm_up, *batches = traffic.latest_batches(_RUNS)
    with (
        demur(databases("ours")) as our_server,
        demur(databases("theirs"), checkout=checkout) as their_server,
        connect(our_server.port) as to_ours,
        connect(their_server.port) as to_theirs,
    ):
        for http in (to_ours, to_theirs):
            post_golden_items(http, traffic.golden)
            post_runs(http, [warm_up])
        ours = theirs = 0.0
        for batch in batches:
            ours += our_server.cost(post_runs, to_ours, [batch])
            theirs += their_server.cost(post_runs, to_theirs, [batch])
        for http in (to_ours, to_theirs):
            expect("runs", count_runs(http), _RUNS)
    runs = _RUNS - len(warm_up)
    report.add("Storing a short run, ms", 1000 * ours / runs)
    report.add("… in the other checkout, ms", 1000 * theirs / runs)
    report.add("… % of the other's rate", 100 * theirs / ours, "≥", 90)
