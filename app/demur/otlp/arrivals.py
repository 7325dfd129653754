"""The latest traces and posts, and what demur made of each. It is read from runs and spans."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from demur.otlp import stored_spans
from demur.otlp.conventions import SpanKind, as_name, kind_of
from demur.rules.transcript import Transcript
from demur.runs.notices import Notice, notices_of
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import runs, spans

_LATEST = 100
# Enough to say what a trace is, however long it grows.
_SPANS_READ = 20

UNKNOWN_SPANS = Notice(
    "The trace made no run: none of its spans is a model's or an agent's.",
    "Install your framework's instrumentation, and give it the tracer provider that exports to "
    "demur. If this service calls no model, take demur out of its "
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT.",
)
NO_MODEL = Notice(
    "The trace made no run: it has chains, tools or searches, but no call to a model.",
    "The call may still be on its way. If not, instrument the model's client too, or set the "
    "attributes demur.input and demur.output on the span around the agent.",
)


@dataclass(frozen=True)
class Arrival:
    """A posted run has no `spans`, and a trace that made no run has no `outcome`."""

    id: str
    received_at: datetime
    spans: int
    sender: str | None
    notices: list[Notice]
    outcome: str | None = None
    # None where there is no run, or its text was dropped.
    said: Transcript | None = None


def latest_arrivals(tx: Tx) -> list[Arrival]:
    found = [*_runs(tx), *_traces_without_a_run(tx)]
    return sorted(found, key=lambda arrival: arrival.received_at, reverse=True)[:_LATEST]


def count_notices(arrivals: list[Arrival]) -> list[tuple[Notice, int]]:
    return Counter(notice for arrival in arrivals for notice in arrival.notices).most_common()


def _runs(tx: Tx) -> list[Arrival]:
    span_count = sa.select(sa.func.count()).where(spans.c.run_id == runs.c.id).scalar_subquery()
    query = sa.select(runs, span_count.label("spans")).where(runs.c.project_id == tx.project.id)
    rows = tx.rows(query.order_by(runs.c.id.desc()).limit(_LATEST))
    bodies = load_bodies(tx, [row.id for row in rows if not row.text_dropped_at])
    arrivals = []
    for row in rows:
        said, notices, outcome = None, [], row.reported_outcome
        if body := bodies.get(row.id):
            said = body.transcript
            read = {"input": said.input, "output": said.output, "outcome": outcome}
            notices = notices_of(body.posted | read)
        arrivals.append(
            Arrival(row.external_id, row.received_at, row.spans, row.agent, notices, outcome, said)
        )
    return arrivals


def _traces_without_a_run(tx: Tx) -> list[Arrival]:
    stray = (spans.c.project_id == tx.project.id, spans.c.run_id.is_(None))
    latest = sa.func.max(spans.c.received_at).label("received_at")
    query = sa.select(spans.c.trace_id, latest, sa.func.count().label("spans")).where(*stray)
    rows = tx.rows(query.group_by(spans.c.trace_id).order_by(latest.desc()).limit(_LATEST))
    contents = stored_spans.read_contents(tx, [row.trace_id for row in rows])
    arrivals = []
    for row in rows:
        its = stored_spans.decode(contents[row.trace_id], _SPANS_READ).values()
        services = (as_name(span.resource.get("service.name")) for span in its)
        is_known = any(kind_of(span) != SpanKind.OTHER for span in its)
        sender, notice = next(filter(None, services), None), NO_MODEL if is_known else UNKNOWN_SPANS
        arrivals.append(Arrival(row.trace_id, row.received_at, row.spans, sender, [notice]))
    return arrivals
