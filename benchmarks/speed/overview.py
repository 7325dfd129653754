"""The Overview of 50,000 short runs, with very many prompt versions and very many labels."""

import json
import random
from collections.abc import Iterator, Sequence
from typing import Any

import httpx2

from benchmarks.speed.client import connect, count_runs, expect, post_runs
from benchmarks.speed.databases import Databases
from benchmarks.speed.pages import milliseconds
from benchmarks.speed.report import Report
from benchmarks.speed.servers import Server, demur
from benchmarks.speed.shapes import Run
from benchmarks.speed.traffic import Traffic

_RUNS, _FEW_LABELS, _MANY_LABELS, _VISITS = 50_000, 200, 20_000, 8
# Enough refusals for all the labels.
_REFUSING = 0.5


def measure(report: Report, databases: Databases) -> None:
    add = report.add
    with demur(databases("labels")) as server, connect(server.port) as http:
        unlabelled = _fill(http, Traffic(refusing=_REFUSING))
        usual = add("Overview of 50,000 runs and 200 labels, ms", _overview(server, http))
        _label(http, unlabelled, _MANY_LABELS - _FEW_LABELS)
        labelled = add("… with 20,000 labels, ms", _overview(server, http))
        add("… against 200", labelled / usual, "≤", 3)
    with demur(databases("versions")) as server, connect(server.port) as http:
        _fill(http, Traffic(refusing=_REFUSING, versions=_RUNS // 3))
        versioned = add("… with a new prompt version every three runs, ms", _overview(server, http))
        add("… against 20 versions", versioned / usual, "≤", 2)


def _overview(server: Server, http: httpx2.Client) -> float:
    server.database.settle()
    return milliseconds(server, lambda: http.get("/"), _VISITS)


def _fill(http: httpx2.Client, traffic: Traffic) -> list[Run]:
    """Post the runs and label a few. Gives the refusals that are left."""
    batches = list(traffic.batches(_RUNS))
    post_runs(http, batches)
    expect("runs", count_runs(http), _RUNS)
    refusals = [run for batch in batches for run in batch if run["outcome"] == "refused"]
    return _label(http, refusals, _FEW_LABELS)


def _label(http: httpx2.Client, refusals: Sequence[Run], labels: int) -> list[Run]:
    """Draw from the queue at a steady pace while the refusals arrive. Gives those that are left.

    The labels are restored from an export, since giving each in turn would take many minutes.
    """
    chance, pool = random.Random(0), []
    lines: list[dict[str, Any]] = []
    for arrived, latest in enumerate(refusals):
        pool.append(latest)
        if arrived * labels % len(refusals) + labels >= len(refusals):
            size, run = len(pool), pool.pop(chance.randrange(len(pool)))
            verdict = "true_refusal" if chance.random() < 0.85 else "false_refusal"
            lines += _export_lines(run, verdict, latest, size)
    restored = http.post("/api/v1/restore", content="\n".join(map(json.dumps, lines)))
    expect("labels", restored.json()["labels"], labels)
    return pool


def _export_lines(run: Run, verdict: str, latest: Run, pool_size: int) -> Iterator[dict[str, Any]]:
    shared, when = {"demur": 1, "run_id": run["id"], "reviewer": "reviewer"}, latest["started_at"]
    yield shared | {
        "type": "draw",
        "pool": "unjudged",
        "filters": {"source": "live"},
        "pool_size": pool_size,
        "last_run_id": latest["id"],
        "state": "labelled",
        **dict.fromkeys(("drawn_at", "expires_at", "closed_at"), when),
    }
    yield shared | {
        "type": "label",
        "id": run["id"],
        "verdict": verdict,
        "selection": "drawn",
        "draw": {"drawn_at": when},
        "created_at": when,
    }
