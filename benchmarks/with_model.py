"""Review, ingest and memory with 10,000 golden items, with the embedding model and without.

uv run python -m benchmarks.with_model DATA, where DATA holds squad2/ and mtrag/. Linux only.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import httpx2

from benchmarks.speed.client import connect, post_golden_items, post_runs
from benchmarks.speed.databases import SQLite
from benchmarks.speed.pages import Visitor, milliseconds
from benchmarks.speed.servers import Server, demur
from benchmarks.speed.shapes import Shapes
from benchmarks.speed.traffic import Traffic
from demur.settings import DEFAULT_EMBEDDING_MODEL

_ITEMS, _STORED, _POSTED, _LABELS = 10_000, 1500, 10_000, 40


def wait_for_background(server: Server, http: httpx2.Client) -> None:
    while (status := http.get("/api/v1/embeddings").json())["model"] and (
        status["waiting"] or not status["ready"]
    ):
        if status["problem"]:
            sys.exit(status["problem"])
        time.sleep(2)
    server.wait_until_idle()


def fill(database: SQLite, data: Path) -> None:
    """SQuAD's questions are the items, and the rest of them are asked, with 13 kB of passages."""
    shapes = Shapes(data)
    questions = list(dict.fromkeys(shapes.questions))
    items = [
        {"id": n, "question": question, "answerable": True, "answers": [shapes.text(80)]}
        for n, question in enumerate(questions[:_ITEMS])
    ]
    shapes.questions = questions[_ITEMS:]
    batches = ([shapes.retrieval_run() for _ in range(100)] for _ in range(_STORED // 100))
    with demur(database, background=True) as server, connect(server.port) as http:
        post_golden_items(http, items)
        post_runs(http, batches)
        wait_for_background(server, http)
        print(f"Embedding the items: {server.mebibytes('VmHWM'):.0f} MiB at most", flush=True)


def measure(database: SQLite, traffic: Traffic) -> dict[str, float]:
    batches = traffic.latest_batches(_POSTED)
    with demur(database, background=True) as server, connect(server.port) as http:
        wait_for_background(server, http)
        label = milliseconds(server, Visitor(http, traffic).label_and_next, _LABELS)
        overview = milliseconds(server, lambda: http.get("/"))
        # This counts whatever the background tasks do while runs arrive.
        ingest = server.cost(post_runs, http, batches)
        return {
            "label and next, ms": label,
            "Overview, ms": overview,
            "ingest, ms a run": 1000 * ingest / _POSTED,
            "MiB at most": server.mebibytes("VmHWM"),
        }


def compare(database: SQLite) -> None:
    traffic = Traffic()
    for model in (DEFAULT_EMBEDDING_MODEL, "none") * 2:
        os.environ["DEMUR_EMBEDDING_MODEL"] = model
        with database.copy() as copy:
            figures = {name: round(n, 2) for name, n in measure(copy, traffic).items()}
        print(model, json.dumps(figures), flush=True)


if __name__ == "__main__":
    os.environ["DEMUR_EMBEDDING_MODEL"] = DEFAULT_EMBEDDING_MODEL
    with tempfile.TemporaryDirectory() as folder:
        stored = SQLite(Path(folder) / "demur.db")
        fill(stored, Path(sys.argv[1]))
        compare(stored)
