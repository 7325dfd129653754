"""Exporting runs: as a table, or as JSONL with all the data behind the figures."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from demur.exports.assessments import assessment_fields
from demur.exports.dropped import dropped_fields
from demur.exports.gate import gate_fields
from demur.exports.grades import grade_fields
from demur.exports.labels import label_lines
from demur.exports.lines import Detected, DrawLine, ProjectLine
from demur.exports.scope import stream_batches, stream_rows, with_earlier_attempts
from demur.exports.topics import topic_lines
from demur.formats.export_lines import Format, export_line, export_table
from demur.golden.items import item_fields, versions
from demur.queries.conditions import Condition, run_conditions
from demur.rules.filters import RunFilters
from demur.rules.transcript import read_transcript
from demur.rules.vocabulary import Source
from demur.runs.posted import PostedRun
from demur.storage.bodies import ENCODED_BODY, Body
from demur.storage.compression import decode_body
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import (
    draws,
    golden_items,
    golden_sets,
    golden_versions,
    golden_wordings,
    run_bodies,
    runs,
    second_reviews,
)
from demur.storage.tables.golden import frozen_pairings
from demur.storage.tables.verification import gate_calls

_DERIVED_COLUMNS = (
    *("started_at", "model", "outcome", "outcome_source", "reason_code", "verdict"),
    *("verdict_source", "disputed", "maybe_retrieval_miss", "superseded"),
    *("golden_match", "golden_set", "golden_verdict", "contradicts_golden"),
    *(name for name in Detected.model_fields if name in runs.c),
)
_ITEM_SOURCE = ("source_user_id", "source_conversation_id")
_DERIVED = ("source", "input", "output", *_DERIVED_COLUMNS, "golden_id")
RUN_COLUMNS = (*PostedRun.model_fields, *(f"demur_{name}" for name in ("received_at", *_DERIVED)))


def export_runs(project: ProjectStore, filters: RunFilters, format: Format) -> Iterator[str]:
    """One snapshot of the database, however long the reader takes."""
    with project.read() as tx:
        if format == Format.CSV:
            rows = stream_rows(tx, _runs(sa.and_(*run_conditions(tx, filters))))
            yield from export_table(RUN_COLUMNS, map(_table_row, rows))
        else:
            yield from _lines(tx, with_earlier_attempts(tx, filters))


def _runs(chosen: Condition) -> sa.Select[Any]:
    """In order of arrival, because a draw's population is the runs that arrived before it."""
    matched, linked, its_set = golden_items.alias(), golden_items.alias(), golden_sets.alias()
    return (
        sa.select(
            # These come first, because `_derived` reads them by position, which is faster.
            *runs.c[*_DERIVED_COLUMNS],
            *(column for column in runs.c if column.name not in _DERIVED_COLUMNS),
            *run_bodies.c["borrowed_input", "redaction"],
            *ENCODED_BODY,
            matched.c.external_id.label("golden_id"),
            linked.c.external_id.label("linked_id"),
            its_set.c.name.label("linked_set"),
            sa.exists().where(second_reviews.c.run_id == runs.c.id).label("second_review"),
            sa.exists().where(frozen_pairings.c.run_id == runs.c.id).label("is_frozen"),
            sa.exists().where(gate_calls.c.run_id == runs.c.id).label("is_gated"),
            sa.exists().where(golden_wordings.c.run_id == runs.c.id).label("is_wording"),
        )
        .select_from(runs.join(run_bodies))
        .outerjoin(matched, matched.c.id == runs.c.golden_item_id)
        .outerjoin(linked, sa.and_(linked.c.id == runs.c.linked_item_id, _is_active(linked)))
        .outerjoin(its_set, its_set.c.id == linked.c.set_id)
        .where(chosen)
        .order_by(runs.c.id)
    )


def _is_active(items: sa.FromClause) -> Condition:
    return sa.exists().where(golden_versions.c.item_id == items.c.id, golden_versions.c.active)


def _derived(row: Any, posted: dict[str, Any]) -> dict[str, Any]:
    transcript = Body(posted, row.borrowed_input).transcript
    said = {"input": transcript.input, "output": transcript.output}
    return {
        "source": Source.EVAL if row.eval_id else Source.LIVE,
        **{name: None if text == posted.get(name) else text for name, text in said.items()},
        **dict(zip(_DERIVED_COLUMNS, row, strict=False)),
        "golden_id": row.golden_id,
    }


def _table_row(row: Any) -> dict[str, Any]:
    posted = decode_body(row)
    derived = {"received_at": row.received_at, **_derived(row, posted)}
    context = posted.get("context")
    if isinstance(context, list) and any(isinstance(entry, dict) for entry in context):
        # The column is a list of texts, so a document's id and score are only in JSONL.
        posted["context"] = read_transcript(posted).context
    return posted | {f"demur_{name}": value for name, value in derived.items()}


def _lines(tx: Tx, chosen: Condition) -> Iterator[str]:
    yield export_line(
        "project", {name: getattr(tx.project, name) for name in ProjectLine.model_fields}
    )
    yield from _item_lines(tx)
    last_run_ids = _LastRunIds(tx)
    for part in stream_batches(tx, _runs(chosen)):
        gated = gate_fields(tx, [row.id for row in part if row.is_gated])
        assessed = assessment_fields(tx, [row.id for row in part])
        graded = grade_fields(tx, [row.id for row in part if row.golden_item_id])
        for row in part:
            last_run_ids.add(row.id, row.external_id)
            appraised = gated.get(row.id, {}) | assessed.get(row.id, {}) | graded.get(row.id, {})
            yield export_line("run", _run_fields(tx, row) | appraised)
    yield from _draw_lines(tx, chosen, last_run_ids)
    yield from label_lines(tx, chosen)
    yield from topic_lines(tx, chosen)


def _item_lines(tx: Tx) -> Iterator[str]:
    """All the items, whatever the filters: one that matched nothing can still block a match."""
    order = (golden_items.c.id, golden_versions.c.effective_from.nulls_first())
    query = versions(tx).add_columns(*golden_items.c[*_ITEM_SOURCE]).where(golden_versions.c.active)
    for _, grouped in groupby(stream_rows(tx, query.order_by(*order)), lambda row: row.item_id):
        rows = list(grouped)
        fields = {
            "golden_set": rows[-1].set_name,
            "id": rows[-1].external_id,
            **{name: getattr(rows[-1], name) for name in ("author", *_ITEM_SOURCE)},
            "versions": [item_fields(row) for row in rows],
        }
        yield export_line("golden_item", fields)


def _run_fields(tx: Tx, row: Any) -> dict[str, Any]:
    posted = decode_body(row)
    link = {
        "golden_set": row.linked_set,
        "id": row.linked_id,
        "remember": row.is_wording,
        "at": row.linked_at,
    }
    fields = {
        "posted": posted,
        "received_at": row.received_at,
        "link": link if row.linked_id else None,
        "second_review": row.second_review,
        "redaction": row.redaction and json.loads(row.redaction),
        "derived": _derived(row, posted),
    }
    if row.text_dropped_at:
        fields["text_dropped"] = dropped_fields(tx, row)
    return fields


class _LastRunIds:
    """For each draw, the last exported run that had arrived when it was made.

    The key that the draw recorded may be of a run that is deleted, filtered out or in another
    project. So `add` is called for each exported run, in order of key.
    """

    def __init__(self, tx: Tx) -> None:
        keys = sa.select(draws.c.last_run_id).where(draws.c.project_id == tx.project.id).distinct()
        self._ahead: list[int] = sorted(tx.values(keys), reverse=True)
        self._run_ids: dict[int, str] = {}
        self._latest = ""

    def add(self, run_key: int, run_id: str) -> None:
        while self._ahead and self._ahead[-1] < run_key:
            self._run_ids[self._ahead.pop()] = self._latest
        self._latest = run_id

    def run_id_at(self, run_key: int) -> str:
        return self._run_ids.get(run_key, self._latest)


def _draw_lines(tx: Tx, chosen: Condition, last_run_ids: _LastRunIds) -> Iterator[str]:
    query = (
        sa.select(*draws.c[*DrawLine.model_fields], runs.c.external_id)
        .join(runs, runs.c.id == draws.c.run_id)
        .where(chosen)
        .order_by(draws.c.id)
    )
    for row in stream_rows(tx, query):
        fields = row._asdict() | {"last_run_id": last_run_ids.run_id_at(row.last_run_id)}
        fields["run_id"] = fields.pop("external_id")
        yield export_line("draw", fields)
