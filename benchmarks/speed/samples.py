"""The requests that are sent for each shape, to demur and to MLflow alike."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from opentelemetry.proto.trace.v1.trace_pb2 import Span

from benchmarks.speed.shapes import Run, Shapes, otlp_requests
from benchmarks.speed.traffic import Traffic


@dataclass(frozen=True)
class Sample:
    name: str
    # The first warms the server up, and is not measured.
    bodies: Sequence[bytes]
    runs_each: int
    is_otlp: bool = False
    golden: Sequence[object] = ()
    # The most disk that a run may take, as a percentage of what was sent.
    disk_target: int | None = None

    def as_traces(self, requests: int) -> Sequence[bytes]:
        """MLflow takes only traces. A run is one span, which is the least that it could store."""
        if self.is_otlp:
            return self.bodies[:requests]
        batches = ([_span(run) for run in json.loads(body)] for body in self.bodies[:requests])
        return [body for spans in batches for body in otlp_requests(spans, len(spans))]


def _retrieval(shapes: Shapes) -> Sample:
    runs = [shapes.retrieval_run() for _ in range(2100)]
    return Sample("Retrieval run", _bodies(runs, 100), 100, disk_target=50)


def _alone(shapes: Shapes) -> Sample:
    runs = [shapes.retrieval_run() for _ in range(300)]
    return Sample("Retrieval run, posted alone", _bodies(runs, 1), 1)


def _conversation(shapes: Shapes) -> Sample:
    runs = [run for _ in range(210) for run in shapes.conversation()]
    return Sample("Turn of a conversation", _bodies(runs, 100), 100)


def _tools(shapes: Shapes) -> Sample:
    runs = [shapes.tool_run() for _ in range(1100)]
    return Sample("Run with ten tool results", _bodies(runs, 50), 50)


def _trace(shapes: Shapes) -> Sample:
    bodies = [body for _ in range(61) for body in otlp_requests(shapes.trace(50), 50)]
    return Sample("Trace of 50 spans", bodies, 1, is_otlp=True, disk_target=10)


def _short(_: Shapes) -> Sample:
    traffic = Traffic()
    batches = traffic.latest_batches(10_500)
    bodies = [json.dumps(batch).encode() for batch in batches]
    return Sample("Short run", bodies, len(batches[0]), golden=traffic.golden)


SAMPLES = {
    "retrieval": _retrieval,
    "alone": _alone,
    "conversation": _conversation,
    "tools": _tools,
    "trace": _trace,
    "short": _short,
}


def _bodies(runs: Sequence[Run], each: int) -> list[bytes]:
    return [json.dumps(runs[n : n + each]).encode() for n in range(0, len(runs), each)]


def _span(run: Run) -> Span:
    span = Span(name=run["agent"], trace_id=bytes.fromhex(run.pop("id")))
    span.span_id = random.randbytes(8)
    span.start_time_unix_nano = int(datetime.fromisoformat(run["started_at"]).timestamp() * 1e9)
    span.end_time_unix_nano = span.start_time_unix_nano + 10**9
    run["mlflow.spanInputs"] = run.pop("input" if "input" in run else "messages")
    run["mlflow.spanOutputs"] = run.pop("output")
    for name, value in run.items():
        span.attributes.add(key=name).value.string_value = json.dumps(value)
    return span
