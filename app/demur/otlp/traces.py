"""Storing spans, and keeping each trace's run up to date.

A run is assembled from all its trace's spans. To do that for every request of a long trace would
take quadratic time, so a long trace waits until its parents have arrived, or it has gone quiet.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa

from demur.errors import InvalidInputError
from demur.formats.json_records import Record
from demur.otlp.conventions import stated_by
from demur.otlp.redaction import redact_span
from demur.otlp.stored_spans import (
    Traces,
    add_batches,
    load_spans,
    replace_batches,
    save_rows,
    stored_span_ids,
    waiting_traces,
)
from demur.otlp.trace_to_run import assemble
from demur.otlp.wire import Span, SpanBatch
from demur.rules.instants import now
from demur.rules.redaction import Redactor
from demur.runs.ingest import Batch, delete_runs, revise_runs, store_runs
from demur.runs.posted import parse_run
from demur.runs.preparation import PreparedRun, Preparer
from demur.settings import Settings
from demur.storage import jobs
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import labels, runs, spans

_LONG_TRACE = 20
# Three times as long as an OpenTelemetry SDK waits between batches.
_QUIET = timedelta(seconds=15)
_ASSEMBLE = "assemble_trace"
_ID_IS_TAKEN = "traceId: is already the id of a run that was posted"
_RUNS = sa.select(
    *runs.c["id", "external_id", "received_at", "text_dropped_at"],
    sa.exists().where(spans.c.run_id == runs.c.id).label("from_spans"),
    sa.exists().where(labels.c.run_id == runs.c.id).label("labelled"),
).where(
    runs.c.project_id == sa.bindparam("project"), in_list_parameter(runs.c.external_id, "names")
)

logger = logging.getLogger(__name__)


def receive_spans(project: ProjectStore, batch: SpanBatch, settings: Settings) -> list[str]:
    """Returns after the commit, with the cause for each span that was not stored."""
    configured = project.settings()
    arriving, rejected = _by_trace(batch.spans, configured.redactor())
    if arriving:
        preparer = Preparer(configured, settings.max_nesting)
        with project.write(create=True) as tx:
            rejected += _store(tx, arriving, preparer)
    return batch.rejected + rejected


def erase_traces(
    tx: Tx,
    users: Collection[str],
    conversations: Collection[str],
    took_part: Collection[str],
    besides: Collection[int],
) -> int:
    """Delete each trace in which a span names one of the users or conversations, and its run.

    A trace that names no user goes too if it is of a conversation in which one of the users
    `took_part`. Returns how many runs were deleted. A run that was labelled before a span named its
    user does not hold the user's id, so it is only found here. The runs `besides`, and so their
    spans, are left for the caller to delete.
    """
    in_project = spans.c.project_id == tx.project.id
    traces = sa.select(spans.c.trace_id).where(in_project)
    theirs = spans.c.trace_id.in_(traces.where(spans.c.user_id.in_(users)))
    joined = tx.values(sa.select(spans.c.conversation_id).where(in_project, theirs).distinct())
    unnamed = sa.and_(
        in_list(tx.session, spans.c.conversation_id, {*took_part, *joined} - {None}),
        spans.c.trace_id.not_in(traces.where(spans.c.user_id.is_not(None))),
    )
    named = spans.c.user_id.in_(users) | spans.c.conversation_id.in_(conversations)
    rows = tx.rows(traces.add_columns(spans.c.run_id).where(named | unnamed).distinct())
    found = [row for row in rows if row.run_id not in besides]
    keys = {row.run_id for row in found} - {None}
    delete_runs(tx, keys)
    chosen = in_list(tx.session, spans.c.trace_id, {row.trace_id for row in found})
    tx.session.execute(sa.delete(spans).where(in_project, chosen))
    return len(keys)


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


def _store(tx: Tx, arriving: Traces, preparer: Preparer) -> list[str]:
    known = _runs_named(tx, arriving)
    earlier_ids = stored_span_ids(tx, arriving)
    ready: Traces = {}
    waiting: Traces = {}
    rejected = []
    for name, new in arriving.items():
        run = known.get(name)
        if run and run.text_dropped_at:
            continue  # A late span must not restore dropped text.
        if run and not run.from_spans:
            rejected += [f"trace {name}, {_ID_IS_TAKEN}"] * len(new)
        else:
            (waiting if _can_wait(new, earlier_ids[name]) else ready)[name] = new
    earlier = load_spans(tx, [name for name in ready if earlier_ids[name]])
    whole, made = {}, []
    for name, new in ready.items():
        trace = earlier.get(name, {}) | new
        try:
            made += _prepare(trace, known.get(name), preparer)
            whole[name] = trace
        except InvalidInputError as error:
            rejected += [f"trace {name}, {error}"] * len(new)
    run_keys = _save_runs(tx, made, known, earlier_ids)
    kept = [span for name in whole | waiting for span in arriving[name].values()]
    save_rows(tx, kept, run_keys)
    unqueued = waiting.keys() - waiting_traces(tx, waiting)
    jobs.enqueue(tx, _ASSEMBLE, [{"trace_id": name} for name in unqueued], _QUIET)
    add_batches(tx, waiting, earlier_ids, waiting=True)
    replace_batches(tx, whole, earlier_ids)
    return rejected


def _can_wait(new: Mapping[str, Span], earlier_ids: Collection[str]) -> bool:
    """Whether the trace is long, and more of it is to come: a parent ends after its children."""
    parents = {span.parent_id for span in new.values() if not span.has_remote_parent} - {None}
    return len(earlier_ids) >= _LONG_TRACE and bool(parents.difference(new, earlier_ids))


def job_handlers(settings: Settings) -> jobs.Handlers:
    return {_ASSEMBLE: partial(_assemble_if_quiet, settings.max_nesting)}


def _assemble_if_quiet(max_nesting: int, tx: Tx, payload: dict[str, Any]) -> None:
    """For a trace that waited for a parent which never came."""
    if not (names := waiting_traces(tx, [payload["trace_id"]])):
        return
    [name] = names
    its_spans = (spans.c.project_id == tx.project.id, spans.c.trace_id == name)
    latest = tx.value(sa.select(sa.func.max(spans.c.received_at)).where(*its_spans))
    if (left := latest + _QUIET - now()) > timedelta():
        jobs.enqueue(tx, _ASSEMBLE, [payload], left)
        return
    known, ids, whole = _runs_named(tx, names), stored_span_ids(tx, names), load_spans(tx, names)
    if name not in known or known[name].from_spans:
        try:
            made = _prepare(whole[name], known.get(name), Preparer(tx.project, max_nesting))
        except InvalidInputError:
            logger.warning("The later spans of trace %s make no valid run", name)
        else:
            _save_runs(tx, made, known, ids)
    replace_batches(tx, whole, ids)


def _prepare(trace: Mapping[str, Span], run: Any, preparer: Preparer) -> list[PreparedRun]:
    """The trace's run. Empty if the spans make no run, or if the stored run has a label."""
    if (run and run.labelled) or (fields := assemble(trace.values())) is None:
        return []
    return [preparer.one(Record(fields), run.received_at if run else now())]


def _save_runs(
    tx: Tx, made: list[PreparedRun], known: Mapping[str, Any], earlier_ids: Mapping[str, list[str]]
) -> dict[str, int]:
    """Returns the keys of the known and the new runs, by trace id."""
    run_keys = {name: run.id for name, run in known.items()}
    revise_runs(tx, {run_keys[run.id]: run for run in made if run.id in known})
    if new := [run for run in made if run.id not in known]:
        # These cannot be rejected: their ids are new, and a trace cannot set `retry_of`.
        [stored] = store_runs(tx, Batch(new))
        run_keys |= stored.run_keys
    tx.execute_many(
        sa.update(spans).where(
            spans.c.project_id == tx.project.id, spans.c.trace_id == sa.bindparam("trace")
        ),
        [{"trace": run.id, "run_id": run_keys[run.id]} for run in new if earlier_ids[run.id]],
    )
    return run_keys


def _runs_named(tx: Tx, names: Iterable[str]) -> dict[str, Any]:
    return {row.external_id: row for row in tx.rows(_RUNS, project=tx.project.id, names=names)}
