"""The same runs as traces, to an MLflow from an environment of its own, on loopback."""

import json
import random
import tempfile
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.speed.client import post_all
from benchmarks.speed.servers import free_port, running

_HEADERS = ("Content-Type: application/x-protobuf", "x-mlflow-experiment-id: 0")
# Its job workers go on starting after it is healthy, and would take the machine from it.
_SETTLING_SECONDS = 45


def mlflow_seconds(program: Path, batches: Sequence[bytes], folder: Path) -> float:
    """With SQLite, and one client: more get lock errors. It replies once it has committed."""
    port = free_port()
    with tempfile.TemporaryDirectory(dir=folder) as own:
        command = [
            *("env", "MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", str(program), "server"),
            *("--backend-store-uri", f"sqlite:///{own}/mlflow.db", "--port", str(port)),
            *("--artifacts-destination", f"{own}/artifacts", "--workers", "1"),
        ]
        with running(command, port, "/health"):
            time.sleep(_SETTLING_SECONDS)
            warm_up, *measured = map(_as_traces, batches)
            post_all(port, "/v1/traces", [warm_up], 1, _HEADERS)
            seconds = post_all(port, "/v1/traces", measured, 1, _HEADERS)
            return seconds * len(batches) / len(measured)


def _as_traces(batch: bytes) -> bytes:
    request = ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    for run in json.loads(batch):
        span = spans.add(name=run["agent"], trace_id=bytes.fromhex(run.pop("id")))
        span.span_id = random.randbytes(8)
        span.start_time_unix_nano = int(datetime.fromisoformat(run["started_at"]).timestamp() * 1e9)
        span.end_time_unix_nano = span.start_time_unix_nano + 10**9
        run |= {"mlflow.spanInputs": run.pop("input"), "mlflow.spanOutputs": run.pop("output")}
        for name, value in run.items():
            span.attributes.add(key=name).value.string_value = json.dumps(value)
    return bytes(request.SerializeToString())
