"""The longest that each large request holds SQLite's write lock, in processor time."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
from fastapi.testclient import TestClient

from benchmarks.speed.shapes import Run, Shapes, otlp_requests
from demur.projects.lifecycle import delete_project
from demur.server import create_app
from demur.settings import Settings, tune_garbage_collector
from demur.storage.store import Store

_RUNS, _SET, _ITEMS = "/runs", "/golden-sets/g", "/golden-sets/g/items"
_PROTOBUF = {"content-type": "application/x-protobuf"}


class Session:
    """A demur in this process, with no background tasks, whose write transactions are timed."""

    def __init__(self, http: TestClient, store: Store, shapes: Shapes, holds: list[float]) -> None:
        self.http, self.store, self.shapes, self._holds = http, store, shapes, holds

    def send(self, method: str, path: str, body: object = None) -> Any:
        content = body if isinstance(body, bytes) or body is None else json.dumps(body)
        return self.http.request(method, f"/api/v1{path}", content=content).raise_for_status()

    def load(self, runs: list[Run]) -> None:
        for first in range(0, len(runs), 500):
            self.send("POST", _RUNS, runs[first : first + 500])

    def measure(self, name: str, method: str, path: str, body: object = None) -> Any:
        with self.measuring(name):
            return self.send(method, path, body)

    @contextmanager
    def measuring(self, name: str) -> Iterator[None]:
        self._holds.clear()
        before = time.process_time()
        yield
        whole = time.process_time() - before
        print(f"{name:62} {max(self._holds):6.2f} s of {whole:6.2f} s", flush=True)

    def short_runs(self, count: int, **fields: object) -> list[Run]:
        questions, text = self.shapes.questions, self.shapes.text
        return [
            {"input": f"{n}. {questions[n % len(questions)]}", "output": text(600), **fields}
            for n in range(count)
        ]

    def retrieval_runs(self, count: int, **fields: object) -> list[Run]:
        runs = [self.shapes.retrieval_run() | fields for _ in range(count)]
        return [run | {"input": f"{n}. {run['input']}"} for n, run in enumerate(runs)]


def _items_for(runs: list[Run], **fields: object) -> list[dict[str, object]]:
    """Each reference is a sentence, and half of them are in the run's reply."""
    return [
        {
            "id": f"g{n}",
            "question": run["input"],
            "answerable": True,
            "answers": [runs[n - n % 2]["output"].partition(". ")[0][:150]],
            **fields,
        }
        for n, run in enumerate(runs)
    ]


def _posts(demur: Session) -> None:
    demur.measure("10,000 short runs", "POST", _RUNS, demur.short_runs(10_000))
    demur.measure("1,500 retrieval runs", "POST", _RUNS, demur.retrieval_runs(1500))


def _graded_posts(demur: Session) -> None:
    runs = demur.retrieval_runs(1500)
    demur.send("POST", _ITEMS, _items_for(runs))
    demur.measure("1,500 retrieval runs that items grade", "POST", _RUNS, runs)
    demur.measure("… the same again", "POST", _RUNS, runs)
    changed = _items_for(runs, evidence=["within 30 days"])
    demur.measure("1,500 items that grade them again", "POST", _ITEMS, changed)


def _traces(demur: Session) -> None:
    for traces, spans in ((50, 50), (1500, 3)):
        sent = [span for _ in range(traces) for span in demur.shapes.trace(spans)]
        [body] = otlp_requests(sent, len(sent))
        with demur.measuring(f"{traces:,} traces of {spans} spans"):
            demur.http.post("/v1/traces", content=body, headers=_PROTOBUF).raise_for_status()


def _items(demur: Session) -> None:
    runs = demur.short_runs(10_000)
    demur.measure("10,000 new items", "POST", _ITEMS, _items_for(runs))
    demur.measure("10,000 changed items", "POST", _ITEMS, _items_for(runs, answerable=False))
    demur.measure("Deleting their set", "DELETE", _SET)


def _shared_question(demur: Session) -> None:
    contexts = [demur.shapes.text(2000) for _ in range(400)]
    for name, question in (("distinct questions", "Is {} right?"), ("one question", "Is it so?")):
        asked = [{"question": question.format(n), "context": c} for n, c in enumerate(contexts)]
        items = [each | {"answerable": True, "answers": ["30 days"]} for each in asked]
        demur.measure(f"400 items with {name}", "POST", _ITEMS, items)
        runs = [each | {"output": "Within 30 days."} for each in asked]
        demur.measure("… their runs", "POST", _RUNS, runs)
        wider = [run | {"context": ["Opening hours.", run["context"]]} for run in runs]
        demur.measure("… their runs, with another passage", "POST", _RUNS, wider)


def _labels(demur: Session) -> None:
    runs = demur.retrieval_runs(1000)
    demur.load(runs)
    label = {"verdict": "false_refusal", "run_ids": [run["id"] for run in runs]}
    batch = demur.measure("Labelling 1,000 runs", "POST", "/bulk-labels", label).json()["id"]
    demur.measure("Undoing the labels", "DELETE", f"/bulk-labels/{batch}")
    demur.send("POST", "/bulk-labels", label | {"run_ids": label["run_ids"][:100]})
    demur.measure("Making items of 100", "POST", f"{_SET}/from-labels", {"merge": False})


def _link(demur: Session) -> None:
    runs = [run | {"input": "Can I return it?"} for run in demur.retrieval_runs(3000)]
    demur.load(runs)
    item = {"id": "g", "question": "Returns?", "answerable": True, "answers": ["Within 30 days."]}
    demur.send("POST", _ITEMS, item)
    link = f"{_RUNS}/{runs[0]['id']}/golden-item"
    demur.measure("Linking a question that 3,000 runs ask", "PUT", link, {"id": "g"})
    demur.measure("Unlinking it", "DELETE", link)
    demur.send("PUT", link, {"id": "g"})
    demur.measure("Deleting the linked run", "DELETE", f"{_RUNS}/{runs[0]['id']}")


def _removal(demur: Session) -> None:
    demur.load(demur.retrieval_runs(3000, user_id="ada"))
    demur.measure("Detecting 3,000 outcomes again", "POST", "/detection/redetect", {})
    demur.measure("Checking them again", "POST", "/checks/recheck", {})
    export = demur.send("GET", "/export/runs").content.splitlines(keepends=True)
    demur.measure("Erasing a user's 3,000 runs", "POST", "/erasures", {"user_id": "ada"})
    demur.send("POST", "/projects", {"name": "other"})
    demur.measure("Restoring 1,400 runs", "POST", "/restore?project=other", b"".join(export[:1400]))
    with demur.measuring("Deleting their project"):
        delete_project(demur.store.project("other"))


_CASES: dict[str, Callable[[Session], None]] = {
    "posts": _posts,
    "graded-posts": _graded_posts,
    "traces": _traces,
    "items": _items,
    "shared-question": _shared_question,
    "labels": _labels,
    "link": _link,
    "removal": _removal,
}


@contextmanager
def _session(shapes: Shapes) -> Iterator[Session]:
    holds: list[float] = []
    lock = Store._write_connection

    @contextmanager
    def timed(store: Store) -> Iterator[object]:
        before = time.thread_time()
        with lock(store) as connection:
            yield connection
        holds.append(time.thread_time() - before)

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(Store, "_write_connection", timed),
        # As on an idle machine, whatever else runs on this one.
        patch("demur.grading.regrade_jobs.monotonic", time.thread_time),
        patch("demur.server._background_tasks", return_value={}),
    ):
        app = create_app(Settings(database=f"sqlite:///{folder}/d.db", embedding_model="none"))
        with TestClient(app, base_url="http://localhost") as http:
            yield Session(http, app.state.store, shapes, holds)


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(list(_CASES)))
@click.option("--data", type=Path, default="../shared/data", help="See `speed/shapes.py`.")
def main(cases: tuple[str, ...], data: Path) -> None:
    tune_garbage_collector()
    for case in cases or _CASES:
        with _session(Shapes(data)) as demur:
            _CASES[case](demur)


if __name__ == "__main__":
    main()
