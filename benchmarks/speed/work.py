"""Work beside plain storing: traces in pieces, checks, redaction, and golden items."""

from collections.abc import Iterable

from benchmarks.speed.client import connect, expect, post_golden_items, post_runs, post_traces
from benchmarks.speed.databases import Databases
from benchmarks.speed.report import Report
from benchmarks.speed.servers import Server, demur
from benchmarks.speed.shapes import Shapes, otlp_requests
from benchmarks.speed.waits import other_writer

_TRACES, _SPANS, _RUNS, _BATCH, _ITEMS = 4, 200, 500, 100, 400


def measure(report: Report, databases: Databases, shapes: Shapes, jobs: Iterable[str]) -> None:
    with demur(databases("work")) as server:
        for job in jobs:
            JOBS[job](report, server, shapes)


def _pieces(report: Report, server: Server, shapes: Shapes) -> None:
    whole = report.add("A 200-span trace, whole, ms", _trace(server, shapes, _SPANS))
    pieces = report.add("… five spans a request, ms", _trace(server, shapes, 5))
    report.add("… against whole", pieces / whole, "≤", 3)


def _checks(report: Report, server: Server, shapes: Shapes) -> None:
    def recheck() -> None:
        backlog = http.post("/api/v1/checks/recheck", params={"wait": True}).json()
        expect("runs that wait or failed", sum(backlog.values()), 0)

    with connect(server.port, "checks") as http:
        post_runs(http, [shapes.tool_run()])
        recheck()
        post_runs(http, [[shapes.tool_run() for _ in range(_RUNS - 1)]])
        milliseconds = 1000 * server.cost(recheck) / _RUNS
    report.add("Checks on a run with ten tool results, ms", milliseconds, "≤", 3)


def _redaction(report: Report, server: Server, shapes: Shapes) -> None:
    batches = [[shapes.retrieval_run() for _ in range(_BATCH)] for _ in range(_RUNS // _BATCH)]
    with connect(server.port, "redaction") as http:
        post_runs(http, [shapes.retrieval_run()])
        http.patch("/api/v1/settings", json={"redact": ["email", "phone", "card", "secret"]})
        post_runs(http, [shapes.retrieval_run() | {"id": "mail", "input": "I am a@example.com"}])
        expect("addresses", http.get("/api/v1/runs/mail").json()["input"].count("@"), 0)
        milliseconds = 1000 * server.cost(post_runs, http, batches) / _RUNS
    report.add("Storing a retrieval run, redacted, ms", milliseconds, "≤", 3)


def _golden(report: Report, server: Server, shapes: Shapes) -> None:
    _match(server, shapes, "warm-up", shapes.questions[:10])
    distinct = _match(server, shapes, "own", list(dict.fromkeys(shapes.questions))[:_ITEMS])
    with other_writer(server) as waits:
        shared = _match(server, shapes, "shared", ["What does it say?"] * _ITEMS)
    report.add("400 golden items and their runs, s", distinct)
    report.add("… that share one question, s", shared)
    report.add("… against distinct questions", shared / distinct, "≤", 2)
    report.add("… another project's slowest post, s by the clock", max(waits), "≤", 1)


JOBS = {"pieces": _pieces, "checks": _checks, "redaction": _redaction, "golden": _golden}


def _trace(server: Server, shapes: Shapes, spans_each: int) -> float:
    traces = [shapes.trace(_SPANS) for _ in range(_TRACES)]
    bodies = [body for spans in traces for body in otlp_requests(spans, spans_each)]
    with connect(server.port, "traces") as http:
        post_traces(http, otlp_requests(shapes.trace(10), 5))
        seconds = server.cost(post_traces, http, bodies)
        run = http.get(f"/api/v1/runs/{traces[-1][0].trace_id.hex()}").json()
    expect("steps", len(run["steps"]), _SPANS // 2 - 1)
    return 1000 * seconds / _TRACES


def _match(server: Server, shapes: Shapes, project: str, questions: list[str]) -> float:
    """Load an item for each question, with a passage of its own, and post a run that matches it."""
    items, runs = [], []
    for number, question in enumerate(questions):
        context = f"Article {number}. {shapes.text(1000)}"
        items.append({"question": question, "context": context, "answerable": False})
        runs.append({"input": question, "context": [context], "outcome": "refused"})
    with connect(server.port, project) as http:
        seconds = server.cost(post_golden_items, http, items) + server.cost(post_runs, http, [runs])
        matched = http.get("/api/v1/runs", params={"verdict": "true_refusal"})
    expect("graded runs", matched.json()["total"], len(runs))
    return seconds
