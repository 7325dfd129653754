"""Export and restore what was said of a run: the judge's opinions, findings and feedback."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from demur import grading
from demur.exports.lines import FeedbackLine, FindingLine, OpinionLine, ResultLine, RunLine
from demur.grading.rechecks import FROM_CHECKS
from demur.grading.topic_days import recounting_topics
from demur.privacy.text_removal import BLANKS
from demur.queries.conditions import Condition
from demur.storage.dialect import in_list, upsert
from demur.storage.store import Tx
from demur.storage.tables import feedback, findings, runs
from demur.storage.tables.judge import IS_GRADE, SuggestionState, suggestions
from demur.storage.tables.review import results


@dataclass(frozen=True, eq=False)
class _Kind:
    """`name` is the field of a run's line. `key` tells the rows of one run apart."""

    name: str
    table: sa.Table
    line: type[BaseModel]
    key: tuple[str, ...]
    exported: Condition = field(default_factory=sa.true)
    constants: Mapping[str, Any] = field(default_factory=dict)


_OPINIONS = _Kind(
    "opinions",
    suggestions,
    OpinionLine,
    ("model", "reference"),
    ~IS_GRADE & (suggestions.c.state == SuggestionState.GIVEN.value),
    # These replace a request that is still waiting for the judge.
    {"state": SuggestionState.GIVEN.value, "reference": "", "due_at": None},
)
_FINDINGS = _Kind(
    "findings",
    findings,
    FindingLine,
    ("kind", "cause"),
    # The checks find the others again.
    findings.c.review.is_not(None) | ~FROM_CHECKS | runs.c.text_dropped_at.is_not(None),
)
_FEEDBACK = _Kind("feedback", feedback, FeedbackLine, ())
_RESULTS = _Kind("results", results, ResultLine, ("name",))
_KINDS = (_OPINIONS, _FINDINGS, _FEEDBACK, _RESULTS)

Assessments = dict[_Kind, list[dict[str, Any]]]


def assessment_fields(tx: Tx, run_keys: Sequence[int]) -> dict[int, dict[str, Any]]:
    """For the lines of those runs that have any."""
    fields: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for kind in _KINDS:
        for row in _stored(tx, kind, run_keys):
            entry = {name: row[name] for name in kind.line.model_fields}
            if kind is _FEEDBACK:
                fields[row["run_id"]][kind.name] = entry
            else:
                fields[row["run_id"]].setdefault(kind.name, []).append(entry)
    return fields


def missing_assessments(tx: Tx, lines: Mapping[int, RunLine]) -> Assessments:
    """The rows that the lines, by run key, would add to their runs."""
    redactor, missing = tx.project.redactor(), {}
    query = sa.select(*runs.c["id", "revision", "text_dropped_at"])
    found = tx.rows(query.where(in_list(tx.session, runs.c.id, lines)))
    for kind in _KINDS:
        given = [(run, entry) for run in found for entry in _entries(kind, lines[run.id])]
        keys = list({run.id for run, _ in given})
        known = {_identity(kind, row): row for row in _stored(tx, kind, keys)}
        rows = {}
        for run, entry in given:
            row = entry.model_dump() | {"run_id": run.id, **kind.constants}
            quoting = BLANKS[kind.table].keys() & row.keys()
            if run.text_dropped_at:
                row |= {name: BLANKS[kind.table][name] for name in quoting}
            else:
                row |= {name: redactor.value(row[name]) for name in quoting}
            if _adds_to(kind, known.get(_identity(kind, row)), row):
                place = {"project_id": tx.project.id, "revision": run.revision}
                row |= {name: value for name, value in place.items() if name in kind.table.c}
                rows[_identity(kind, row)] = row
        missing[kind] = list(rows.values())
    return missing


def save_assessments(tx: Tx, missing: Assessments) -> None:
    with recounting_topics(tx, [row["run_id"] for row in missing[_FEEDBACK]]):
        for kind, rows in missing.items():
            _save(tx, kind, rows)
    grading.regrade_in_turns(tx, {row["run_id"] for row in missing[_RESULTS]})


def _save(tx: Tx, kind: _Kind, rows: list[dict[str, Any]]) -> None:
    if rows:
        insert = upsert(tx.session, kind.table)
        replaced = {name: insert.excluded[name] for name in rows[0]}
        key = ["run_id", *kind.key]
        tx.execute_many(insert.on_conflict_do_update(index_elements=key, set_=replaced), rows)


def _stored(tx: Tx, kind: _Kind, run_keys: Sequence[int]) -> list[dict[str, Any]]:
    if not run_keys:
        return []
    query = sa.select(kind.table).join(runs, runs.c.id == kind.table.c.run_id)
    query = query.where(in_list(tx.session, kind.table.c.run_id, run_keys), kind.exported)
    return sorted((row._asdict() for row in tx.rows(query)), key=lambda row: _identity(kind, row))


def _entries(kind: _Kind, line: RunLine) -> list[BaseModel]:
    given = getattr(line, kind.name) or []
    return given if isinstance(given, list) else [given]


def _identity(kind: _Kind, row: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple(row[name] for name in ("run_id", *kind.key))


def _adds_to(kind: _Kind, known: Mapping[str, Any] | None, row: Mapping[str, Any]) -> bool:
    """An export never overrules a review, or anything later than itself."""
    if known is None:
        return True
    if kind is _FINDINGS:
        return bool(row["review"]) and not known["review"]
    return kind is not _OPINIONS and bool(row["created_at"] > known["created_at"])
