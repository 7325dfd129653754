"""Storing spans, and keeping each trace's run up to date."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from demur.errors import InvalidInputError
from demur.formats.json_records import Record
from demur.otlp.conventions import name_of, stated_by
from demur.otlp.redaction import redact_span
from demur.otlp.trace_to_run import assemble
from demur.otlp.wire import Span, SpanBatch
from demur.rules.instants import now
from demur.rules.redaction import Redactor
from demur.runs.ingest import Batch, compact_json, delete_runs, revise_runs, store_runs
from demur.runs.posted import parse_run
from demur.runs.preparation import PreparedRun, Preparer
from demur.settings import Settings
from demur.storage.dialect import in_list, upsert
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import labels, runs, spans

# Spans by trace id, and then by span id.
_Traces = dict[str, dict[str, Span]]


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
    tx: Tx, users: Collection[str], conversations: Collection[str], took_part: Collection[str]
) -> int:
    """Delete each trace in which a span names one of the users or conversations, and its run.

    A trace that names no user goes too if it is of a conversation in which one of the users
    `took_part`. Returns how many runs were deleted. A run that was labelled before a span named its
    user does not hold the user's id, so it is only found here.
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
    found = tx.rows(traces.add_columns(spans.c.run_id).where(named | unnamed))
    keys = {row.run_id for row in found} - {None}
    delete_runs(tx, keys)
    chosen = in_list(tx.session, spans.c.trace_id, {row.trace_id for row in found})
    tx.session.execute(sa.delete(spans).where(in_project, chosen))
    return len(keys)


def _by_trace(received: Iterable[Span], redactor: Redactor) -> tuple[_Traces, list[str]]:
    traces: _Traces = defaultdict(dict)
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


def _store(tx: Tx, arriving: _Traces, preparer: Preparer) -> list[str]:
    known = _runs_named(tx, arriving)
    earlier = _stored_spans(tx, arriving)
    kept: list[Span] = []
    made, rejected = [], []
    for name, new in arriving.items():
        if name in known and known[name].text_dropped_at:
            continue  # A late span must not restore dropped text.
        try:
            made += _prepare(earlier[name] | new, known.get(name), preparer)
            kept += new.values()
        except InvalidInputError as error:
            rejected += [f"trace {name}, {error}"] * len(new)
    revise_runs(tx, {known[run.id].id: run for run in made if run.id in known})
    # These cannot be rejected: their ids are new, and a trace cannot set `retry_of`.
    [stored] = store_runs(tx, Batch([run for run in made if run.id not in known]))
    created = stored.run_keys
    _save_spans(tx, kept, {name: run.id for name, run in known.items()} | created)
    tx.execute_many(
        sa.update(spans).where(
            spans.c.project_id == tx.project.id, spans.c.trace_id == sa.bindparam("trace")
        ),
        [{"trace": name, "run_id": key} for name, key in created.items() if earlier[name]],
    )
    return rejected


def _prepare(trace: Mapping[str, Span], run: Any, preparer: Preparer) -> list[PreparedRun]:
    """The trace's run. Empty if the spans make no run, or if the stored run has a label."""
    if run and not run.from_spans:
        raise InvalidInputError.because("is already the id of a run that was posted", "traceId")
    if (run and run.labelled) or (fields := assemble(trace.values())) is None:
        return []
    return [preparer.one(Record(fields), run.received_at if run else now())]


def _runs_named(tx: Tx, names: Iterable[str]) -> dict[str, Any]:
    query = sa.select(
        *runs.c["id", "external_id", "received_at", "text_dropped_at"],
        sa.exists().where(spans.c.run_id == runs.c.id).label("from_spans"),
        sa.exists().where(labels.c.run_id == runs.c.id).label("labelled"),
    ).where(runs.c.project_id == tx.project.id, in_list(tx.session, runs.c.external_id, names))
    return {row.external_id: row for row in tx.rows(query)}


def _stored_spans(tx: Tx, names: Iterable[str]) -> _Traces:
    traces: _Traces = defaultdict(dict)
    chosen = in_list(tx.session, spans.c.trace_id, names)
    query = sa.select(spans.c.posted).where(spans.c.project_id == tx.project.id, chosen)
    for posted in tx.values(query):
        span = Span(**json.loads(posted))
        traces[span.trace_id][span.span_id] = span
    return traces


def _save_spans(tx: Tx, kept: Iterable[Span], run_keys: Mapping[str, int]) -> None:
    insert, key = upsert(tx.session, spans), list(spans.primary_key)
    replaced = {name: insert.excluded[name] for name in ("user_id", "conversation_id", "posted")}
    rows = [
        {
            "project_id": tx.project.id,
            "trace_id": span.trace_id,
            "span_id": span.span_id,
            "run_id": run_keys.get(span.trace_id),
            "user_id": name_of(span, "user_id"),
            "conversation_id": name_of(span, "conversation_id"),
            "posted": compact_json(vars(span)),
            "received_at": now(),
        }
        for span in kept
    ]
    tx.execute_many(insert.on_conflict_do_update(index_elements=key, set_=replaced), rows)
