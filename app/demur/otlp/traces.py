"""Storing spans, and keeping each trace's run up to date.

A run is assembled from all its trace's spans. To do that for every request of a long trace would
take quadratic time, so a long trace waits until its parents have arrived, or it has gone quiet.
"""

import logging
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from demur.errors import InvalidInputError
from demur.formats.json_records import Record
from demur.otlp import stored_spans
from demur.otlp.conventions import stated_by
from demur.otlp.redaction import redact_span
from demur.otlp.stored_spans import Contents, Traces
from demur.otlp.trace_to_run import assemble
from demur.otlp.wire import Span, SpanBatch
from demur.rules.instants import now
from demur.rules.redaction import Redactor
from demur.runs.ingest import Batch, revise_runs, store_runs
from demur.runs.posted import parse_run
from demur.runs.preparation import PreparedRun, Preparer
from demur.settings import Settings
from demur.storage.dialect import in_list_parameter
from demur.storage.store import ProjectStore, Store, Tx
from demur.storage.tables import Project, labels, runs, spans

_LONG_TRACE = 20
# Three times as long as an OpenTelemetry SDK waits between batches.
_QUIET = timedelta(seconds=15)
_ID_IS_TAKEN = "is already the id of a run that was posted"
_RUNS = sa.select(
    *runs.c["id", "external_id", "received_at", "text_dropped_at"],
    sa.exists().where(spans.c.run_id == runs.c.id).label("from_spans"),
    sa.exists().where(labels.c.run_id == runs.c.id).label("labelled"),
).where(
    runs.c.project_id == sa.bindparam("project"), in_list_parameter(runs.c.external_id, "names")
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Stored:
    """What the database has of one trace. `contents` is None if the arriving spans can wait."""

    run: Any
    span_ids: list[str]
    contents: Contents | None


@dataclass
class _Assembled:
    """All of a trace's spans, compressed, and the run that is to be saved, if any."""

    batch: bytes
    run: PreparedRun | None = None
    error: InvalidInputError | None = None


def receive_spans(project: ProjectStore, batch: SpanBatch, settings: Settings) -> list[str]:
    """Returns after the commit, with the cause for each span that was not stored."""
    configured = project.settings()
    arriving, rejected = _by_trace(batch.spans, configured.redactor())
    if arriving:
        for name, error in _update(project, configured, arriving, settings).items():
            rejected += [f"trace {name}, {error}"] * len(arriving[name])
    return batch.rejected + rejected


def assemble_next(store: Store, settings: Settings) -> bool:
    """Assemble a trace that waited for a parent which never came, if there is one."""
    with store.read() as session:
        quiet = stored_spans.waiting_since(session, now() - _QUIET)
    if not quiet:
        return False
    # At random, so that replicas seldom do the same work, and one failure blocks no other trace.
    project_name, name = random.choice(quiet)
    project = store.project(project_name)
    if _update(project, project.settings(), {name: {}}, settings):
        logger.warning("The later spans of trace %s make no valid run", name)
    return True


def _by_trace(received: Iterable[Span], redactor: Redactor) -> tuple[Traces, list[str]]:
    traces: Traces = defaultdict(dict)
    rejected = []
    for span in received:
        try:
            # Checked span by span, so that one bad value cannot spoil the rest of its trace.
            if stated := stated_by(span):
                parse_run(stated)
            redacted = redact_span(span, redactor)
        except InvalidInputError as error:
            rejected.append(f"span {span.span_id}, {error}")
        else:
            traces[span.trace_id][span.span_id] = redacted
    return traces, rejected


def _update(
    project: ProjectStore, configured: Project, arriving: Traces, settings: Settings
) -> dict[str, InvalidInputError]:
    """Returns the traces whose arriving spans were rejected."""
    preparer = Preparer(configured, settings.max_nesting)

    def assemble_all(traces: Mapping[str, _Stored]) -> dict[str, _Assembled]:
        return {
            name: _assemble(stored.contents, arriving[name], stored.run, preparer)
            for name, stored in traces.items()
            if stored.contents is not None
        }

    # Assembling is slow, so it is done outside the lock, and again only for a trace that changed.
    with project.store.read() as session:
        before = _read(Tx(session, configured), arriving)
    early = assemble_all(before)
    with project.write(create=any(arriving.values())) as tx:
        current = _read(tx, arriving)
        changed = {name: its for name, its in current.items() if its != before.get(name)}
        assembled = {name: early[name] for name in early if name in current and name not in changed}
        assembled |= assemble_all(changed)
        errors = {name: its.error for name, its in assembled.items() if its.error}
        # Spans that waited were accepted long ago, so they are kept whatever they make.
        kept = {
            name: its for name, its in current.items() if not (name in errors and arriving[name])
        }
        _save(tx, arriving, kept, assembled)
    return errors


def _read(tx: Tx, arriving: Traces) -> dict[str, _Stored]:
    known = {row.external_id: row for row in tx.rows(_RUNS, project=tx.project.id, names=arriving)}
    span_ids = stored_spans.span_ids(tx, arriving)
    # A late span must not restore dropped text.
    ignored = {name for name, run in known.items() if run.text_dropped_at and arriving[name]}
    names = [
        name for name, new in arriving.items() if name not in ignored and (new or span_ids[name])
    ]
    ready = [
        name for name in names if not _can_wait(arriving[name], span_ids[name], known.get(name))
    ]
    contents = stored_spans.read_contents(tx, ready)
    return {name: _Stored(known.get(name), span_ids[name], contents.get(name)) for name in names}


def _can_wait(new: Mapping[str, Span], earlier_ids: Collection[str], run: Any) -> bool:
    """Whether the trace is long, and more of it is to come: a parent ends after its children."""
    if len(earlier_ids) < _LONG_TRACE or (run and not run.from_spans):
        return False
    parents = {span.parent_id for span in new.values() if not span.has_remote_parent} - {None}
    return bool(parents.difference(new, earlier_ids))


def _assemble(
    contents: Contents, new: Mapping[str, Span], run: Any, preparer: Preparer
) -> _Assembled:
    trace = stored_spans.decode(contents) | dict(new)
    assembled = _Assembled(stored_spans.encode(trace))
    if run and not run.from_spans:
        assembled.error = InvalidInputError.because(_ID_IS_TAKEN, "traceId")
    elif not (run and run.labelled):
        try:
            if fields := assemble(trace.values()):
                assembled.run = preparer.one(Record(fields), run.received_at if run else now())
        except InvalidInputError as error:
            assembled.error = error
    return assembled


def _save(
    tx: Tx, arriving: Traces, traces: Mapping[str, _Stored], assembled: Mapping[str, _Assembled]
) -> None:
    made = [run for name in traces if name in assembled and (run := assembled[name].run)]
    run_keys = _save_runs(tx, made, traces)
    stored_spans.save_rows(tx, [s for name in traces for s in arriving[name].values()], run_keys)
    oldest = {name: next(iter(its.span_ids or arriving[name])) for name, its in traces.items()}
    waiting = {
        name: stored_spans.encode(arriving[name], waiting=True)
        for name in traces
        if name not in assembled
    }
    whole = {name: assembled[name].batch for name in traces if name in assembled}
    stored_spans.clear_contents(tx, [name for name in whole if traces[name].span_ids])
    stored_spans.add_batches(tx, whole, oldest, waiting=False)
    stored_spans.add_batches(tx, waiting, oldest, waiting=True)


def _save_runs(tx: Tx, made: list[PreparedRun], traces: Mapping[str, _Stored]) -> dict[str, int]:
    """Returns the keys of the traces' runs, old and new."""
    run_keys = {name: its.run.id for name, its in traces.items() if its.run}
    revise_runs(tx, {run_keys[run.id]: run for run in made if run.id in run_keys})
    if new := [run for run in made if run.id not in run_keys]:
        # These cannot be rejected: their ids are new, and a trace cannot set `retry_of`.
        [stored] = store_runs(tx, Batch(new))
        run_keys |= stored.run_keys
        earlier = {run.id: run_keys[run.id] for run in new if traces[run.id].span_ids}
        stored_spans.link_to_runs(tx, earlier)
    return run_keys
