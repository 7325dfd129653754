"""How spans are stored: a narrow row for each, and their contents compressed in batches.

Model spans resend the history, so spans are far smaller compressed together than apart. Each
request adds a batch to its trace, and a trace's batches are merged whenever its run is assembled.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.orm import Session

from demur.formats import zstd
from demur.otlp.conventions import name_of
from demur.otlp.wire import Span
from demur.rules.instants import now, to_microseconds
from demur.storage.bulk import insert_values
from demur.storage.dialect import in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import projects, span_batches, spans

# Spans by trace id, and then by span id.
Traces = dict[str, dict[str, Span]]
# One trace as it is stored, oldest first: an earlier release's spans as text, and then batches.
Contents = list[str | bytes]

_MOST_LISTED = 20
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
_AS_TEXT = (_of_traces(spans), spans.c.posted != "")
_UNCOMPRESSED = sa.select(*spans.c["trace_id", "posted"]).where(*_AS_TEXT)


def encode(batch: Mapping[str, Span], *, waiting: bool = False) -> bytes:
    lines = b"\n".join(to_json(vars(span)) for span in batch.values())
    return zstd.compress_quickly(lines) if waiting else zstd.compress(lines)


def decode(contents: Contents, most: int | None = None) -> dict[str, Span]:
    """Of a span that was sent twice, the later copy."""
    parts = (zstd.decompress_lines(p) if isinstance(p, bytes) else [p.encode()] for p in contents)
    decoded = (Span(**from_json(line)) for line in islice(chain.from_iterable(parts), most))
    return {span.span_id: span for span in decoded}


def span_ids(tx: Tx, trace_ids: Iterable[str]) -> dict[str, list[str]]:
    """For each trace, in the order of their first arrival."""
    ids: dict[str, list[str]] = {name: [] for name in trace_ids}
    for trace_id, span_id in tx.rows(_OLDEST_FIRST, project=tx.project.id, traces=list(ids)):
        ids[trace_id].append(span_id)
    return ids


def read_contents(tx: Tx, trace_ids: Collection[str]) -> dict[str, Contents]:
    contents: dict[str, Contents] = {name: [] for name in trace_ids}
    for query in (_UNCOMPRESSED, _BATCHES) if trace_ids else ():
        for trace_id, part in tx.rows(query, project=tx.project.id, traces=trace_ids):
            contents[trace_id].append(part)
    return contents


def waiting_traces(tx: Tx, trace_ids: Collection[str]) -> set[str]:
    """Those that have spans which their runs do not show yet."""
    return set(tx.values(_WAITING, project=tx.project.id, traces=trace_ids))


def waiting_since(session: Session, cutoff: datetime) -> Sequence[sa.Row[str, str]]:
    """The project and the id of some waiting traces, to which no span has come since then."""
    waiting = sa.select(*span_batches.c["project_id", "trace_id"]).where(span_batches.c.waiting)
    trace = waiting.distinct().subquery()
    is_active = sa.exists().where(
        spans.c.project_id == trace.c.project_id,
        spans.c.trace_id == trace.c.trace_id,
        spans.c.received_at > cutoff,
    )
    named = sa.select(projects.c.name, trace.c.trace_id).where(projects.c.id == trace.c.project_id)
    return session.execute(named.where(~is_active).limit(_MOST_LISTED)).all()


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


def link_to_runs(tx: Tx, run_keys: Mapping[str, int]) -> None:
    """For spans that came before their trace made a run. `run_keys` are by trace id."""
    of_trace = (spans.c.project_id == tx.project.id, spans.c.trace_id == sa.bindparam("trace"))
    links = [{"trace": name, "run_id": key} for name, key in run_keys.items()]
    tx.execute_many(sa.update(spans).where(*of_trace), links)


def add_batches(
    tx: Tx, batches: Mapping[str, bytes], oldest_ids: Mapping[str, str], *, waiting: bool
) -> None:
    """Both mappings are by trace id."""
    rows = [(tx.project.id, name, oldest_ids[name], waiting, its) for name, its in batches.items()]
    columns = ("project_id", "trace_id", "span_id", "waiting", "compressed")
    insert_values(tx, span_batches.name, columns, rows)


def clear_contents(tx: Tx, trace_ids: Collection[str]) -> None:
    """Before each trace is saved again as one batch."""
    if trace_ids:
        chosen = {"project": tx.project.id, "traces": trace_ids}
        tx.session.execute(sa.delete(span_batches).where(_of_traces(span_batches)), chosen)
        tx.session.execute(sa.update(spans).where(*_AS_TEXT).values(posted=""), chosen)
