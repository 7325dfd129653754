"""How spans are stored: a narrow row for each, and their contents compressed in batches.

Model spans resend the history, so spans are far smaller compressed together than apart. Each
request adds a batch to its trace, and a trace's batches are merged whenever its run is assembled.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

import sqlalchemy as sa

from demur.formats import zstd
from demur.otlp.conventions import name_of
from demur.otlp.wire import Span
from demur.rules.instants import now, to_microseconds
from demur.storage.bulk import insert_values
from demur.storage.compression import compact_json
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import span_batches, spans

# Spans by trace id, and then by span id.
Traces = dict[str, dict[str, Span]]

_COLUMNS = (
    *("project_id", "trace_id", "span_id", "run_id"),
    *("user_id", "conversation_id", "posted", "received_at"),
)
_REPLACING = (
    "ON CONFLICT (project_id, trace_id, span_id) DO UPDATE SET "
    "user_id = excluded.user_id, conversation_id = excluded.conversation_id, posted = ''"
)


def _of_traces(table: sa.Table) -> sa.ColumnElement[bool]:
    in_project = table.c.project_id == sa.bindparam("project")
    return in_project & in_list_parameter(table.c.trace_id, "traces")


_OLDEST_FIRST = (
    sa.select(*spans.c["trace_id", "span_id"])
    .where(_of_traces(spans))
    .order_by(spans.c.received_at)
)
_BATCHES = (
    sa.select(*span_batches.c["trace_id", "compressed"])
    .where(_of_traces(span_batches))
    .order_by(span_batches.c.id)
)
_WAITING = sa.select(span_batches.c.trace_id).where(
    _of_traces(span_batches), span_batches.c.waiting
)
_UNCOMPRESSED = sa.select(*spans.c["trace_id", "posted"]).where(
    _of_traces(spans), spans.c.posted != ""
)


def stored_span_ids(tx: Tx, trace_ids: Iterable[str]) -> dict[str, list[str]]:
    """For each trace, in the order of their first arrival."""
    ids: dict[str, list[str]] = {name: [] for name in trace_ids}
    for trace_id, span_id in tx.rows(_OLDEST_FIRST, project=tx.project.id, traces=list(ids)):
        ids[trace_id].append(span_id)
    return ids


def waiting_traces(tx: Tx, trace_ids: Collection[str]) -> set[str]:
    """Those that have spans which their runs do not show yet."""
    return set(tx.values(_WAITING, project=tx.project.id, traces=trace_ids) if trace_ids else ())


def load_spans(tx: Tx, trace_ids: Collection[str], most_each: int | None = None) -> Traces:
    """Of a span that was sent twice, the later copy."""
    sources: defaultdict[str, list[Iterable[str | bytes]]] = defaultdict(list)
    if trace_ids:
        chosen = {"project": tx.project.id, "traces": trace_ids}
        for trace_id, posted in tx.rows(_UNCOMPRESSED, **chosen):
            sources[trace_id].append([posted])
        for trace_id, compressed in tx.rows(_BATCHES, **chosen):
            sources[trace_id].append(zstd.decompress_lines(compressed))
    return {
        name: {span.span_id: span for span in _parsed(islice(chain(*sources[name]), most_each))}
        for name in trace_ids
    }


def _parsed(lines: Iterable[str | bytes]) -> Iterator[Span]:
    return (Span(**json.loads(line)) for line in lines)


def save_rows(tx: Tx, arrived: Iterable[Span], run_keys: Mapping[str, int]) -> None:
    """`run_keys` are by trace id. The spans' contents must be saved next."""
    project, at = tx.project.id, to_microseconds(now())
    rows = [
        (
            *(project, span.trace_id, span.span_id, run_keys.get(span.trace_id)),
            *(name_of(span, "user_id"), name_of(span, "conversation_id"), "", at),
        )
        for span in arrived
    ]
    insert_values(tx, spans.name, _COLUMNS, rows, _REPLACING)


def add_batches(
    tx: Tx, traces: Traces, earlier_ids: Mapping[str, list[str]], *, waiting: bool
) -> None:
    rows = [
        (tx.project.id, name, next(chain(earlier_ids[name], its)), waiting, _compressed(its))
        for name, its in traces.items()
        if its
    ]
    columns = ("project_id", "trace_id", "span_id", "waiting", "compressed")
    insert_values(tx, span_batches.name, columns, rows)


def replace_batches(tx: Tx, whole: Traces, earlier_ids: Mapping[str, list[str]]) -> None:
    """Leave each of these traces with one batch, of all its spans."""
    if stored := [name for name in whole if earlier_ids[name]]:

        def theirs(table: sa.Table) -> sa.ColumnElement[bool]:
            in_project = table.c.project_id == tx.project.id
            return in_project & in_list(tx.session, table.c.trace_id, stored)

        tx.session.execute(sa.delete(span_batches).where(theirs(span_batches)))
        uncompressed = sa.update(spans).where(theirs(spans), spans.c.posted != "")
        tx.session.execute(uncompressed.values(posted=""))
    add_batches(tx, whole, earlier_ids, waiting=False)


def _compressed(batch: Mapping[str, Span]) -> bytes:
    return zstd.compress(b"\n".join(compact_json(vars(span)).encode() for span in batch.values()))
